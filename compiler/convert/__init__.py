"""dbt's tests in, table files out. Needs neither dbt nor a database.

project -> declared -> converting -> files
              |            |
          relations    built_in, dbt_utils, dbt_expectations, contracts, own_tests
"""

from collections.abc import Mapping

from ..drafted_settings import Receiver
from ..names import Table
from ..wording import counted
from .adapters import ADAPTER_OF, DIALECT_OF, adapter_for
from .columns import Columns
from .converting import Conversion, Converting
from .declared import Finder
from .files import Judge, table_files
from .macros import Macros
from .outcome import DbtTest
from .project import DbtProject, mapping
from .relations import Relations
from .templating import Jinja

_UNTYPED_KEYS = (
    "A relationship whose keys may be of two types keeps dbt's own join, as custom_sql."
    " 'dbt docs generate' writes a target/catalog.json, with which most become a plain references."
)
_UNCONFIRMED_TYPES = (
    "Each 'data_type' is now checked, under 'types'. Where one is out of date, the checks on its column err: "
    "correct it there."
)


def _adapter_of(project: DbtProject) -> str:
    return str(mapping(project.manifest.get("metadata")).get("adapter_type") or "")


def dialect_of(project: DbtProject) -> str | None:
    adapter = _adapter_of(project)
    return DIALECT_OF.get(adapter, adapter) or None


def convert_project(
    project: DbtProject, into: Receiver, schema: str | None, overrides: Mapping[str, object], judge: Judge
) -> tuple[dict[str, str], list[DbtTest], list[str]]:
    """The files by path, what became of each test, and notes on what had to be assumed."""
    dialect = into.dialect
    notes: dict[str, None] = {}
    macros = Macros(
        project.name, project.macro_sources, _adapter_of(project) or ADAPTER_OF.get(dialect, dialect), dialect
    )
    jinja = Jinja(project.variables | dict(overrides), macros, notes)
    relations = Relations(project, dialect, schema, jinja)
    finder = Finder(project, relations)
    columns = Columns(project, relations, finder.subjects(), into)
    converting = Converting(project, relations, columns, dialect, jinja)
    conversions = [converting.convert(declared) for declared in finder.tests()]
    project.faults.raise_errors()

    def types_of(table: Table, tested: Mapping[str, tuple[str, str]]) -> dict[str, str]:
        types = {}
        for column, kind in columns.to_declare(table):
            name = column.built_name or column.declared_name
            assert name
            types[name.text.lower()] = str(name), str(kind)
            if not column.built_type and name.text.lower() not in tested:
                notes[_UNCONFIRMED_TYPES] = None
        return dict((types | dict(tested)).values())

    files = table_files(conversions, relations.tags, types_of, converting.own_tests.files, judge)

    nodes = map(mapping, mapping(project.manifest.get("nodes")).values())
    packages = [str(n.get("package_name")) for n in nodes if n.get("resource_type") == "test"]
    if foreign := [package for package in packages if package != project.name]:
        listed = ", ".join(sorted(set(foreign)))
        notes[f"Installed packages ({listed}) bring {counted(len(foreign), 'test')} more. Import their folders."] = None
    if adapter_for(dialect).converts_text and any(_is_untyped_join(c, columns) for c in conversions):
        notes[_UNTYPED_KEYS] = None
    if not project.manifest:
        notes["There is no target/manifest.json, so table names come from the files. 'dbt parse' writes one."] = None
    warnings = [
        f"{fault.place}: {fault.message}, and dbt reads only the last." for fault in project.faults.in_file_order()
    ]
    return files, [conversion.test for conversion in conversions], [*warnings, *notes]


def _is_untyped_join(conversion: Conversion, columns: Columns) -> bool:
    is_join = conversion.test.test == "relationships" and any(c.kind == "custom_sql" for c in conversion.checks)
    key = conversion.test.subject.rpartition(".")[2]
    return is_join and conversion.table is not None and not columns.named(conversion.table, key).built_type
