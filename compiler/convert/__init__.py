"""dbt's tests in, table files out. Needs neither dbt nor a database.

project -> declared -> converting -> files
              |            |
          relations    built_in, dbt_utils, dbt_expectations
"""

from collections.abc import Mapping
from typing import Any

from ..wording import counted
from .adapters import DIALECT_OF
from .converting import Converting
from .declared import Finder
from .files import Judge, table_files
from .outcome import DbtTest
from .project import DbtProject, mapping
from .relations import Relations


def dialect_of(project: DbtProject) -> str | None:
    adapter = mapping(project.manifest.get("metadata")).get("adapter_type")
    return DIALECT_OF.get(str(adapter), str(adapter)) if adapter else None


def convert_project(
    project: DbtProject, dialect: str, schema: str | None, overrides: Mapping[str, object], judge: Judge
) -> tuple[dict[str, str], list[DbtTest], list[str]]:
    """The files by path, what became of each test, and notes on what had to be assumed."""
    notes: dict[str, None] = {}
    variables: dict[str, Any] = project.variables | dict(overrides)
    relations = Relations(project, dialect, schema, variables, notes)
    converting = Converting(project, relations, dialect, variables)
    conversions = [converting.convert(declared) for declared in Finder(project, relations).tests()]
    project.faults.raise_errors()
    files = table_files(conversions, relations.tags, judge)

    nodes = map(mapping, mapping(project.manifest.get("nodes")).values())
    packages = [str(n.get("package_name")) for n in nodes if n.get("resource_type") == "test"]
    if foreign := [package for package in packages if package != project.name]:
        listed = ", ".join(sorted(set(foreign)))
        notes[f"Installed packages ({listed}) bring {counted(len(foreign), 'test')} more. Import their folders."] = None
    if not project.manifest:
        notes["There is no target/manifest.json, so table names come from the files. 'dbt parse' writes one."] = None
    warnings = [
        f"{fault.place}: {fault.message}, and dbt reads only the last." for fault in project.faults.in_file_order()
    ]
    return files, [conversion.test for conversion in conversions], [*warnings, *notes]
