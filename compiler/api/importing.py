"""`import dbt`."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..convert import convert_project, dialect_of
from ..convert.outcome import DbtTest
from ..convert.project import DbtProject
from ..drafts import mapping_lines, refuse_to_replace, settings_of
from ..faults import Fault, Faults, UsageError, did_you_mean
from ..output import write_files
from ..paths import StrPath
from ..resources import dialect_names, load_schema
from .validating import validate

_SETTINGS = "sqlassay.yml"
_DEFAULT_DIALECT = "duckdb"


@dataclass(frozen=True)
class Imported:
    files: Mapping[str, str]  # by path under the output folder, such as `checks/orders.yml`
    written: tuple[Path, ...]
    tests: tuple[DbtTest, ...]  # every one that was found
    notes: tuple[str, ...]  # what had to be assumed

    @property
    def converted(self) -> tuple[DbtTest, ...]:
        return tuple(test for test in self.tests if test.converted)

    @property
    def not_converted(self) -> tuple[DbtTest, ...]:
        return tuple(test for test in self.tests if not test.converted)

    def to_dict(self) -> dict[str, Any]:
        tests = [{**asdict(test), "converted": test.converted} for test in self.tests]
        return {"version": 1, "files": list(self.files), "tests": tests, "notes": list(self.notes)}


def import_dbt(
    path: StrPath = ".",
    *,
    out: StrPath = ".",
    dialect: str | None = None,
    schema: str | None = None,
    vars: Mapping[str, object] | None = None,
    force: bool = False,
    dry_run: bool = False,
) -> Imported:
    """Convert the tests of a dbt project, or of one property file, into table files under `out`/checks."""
    project, folder = DbtProject(Path(path), Faults()), Path(out)
    existing, stated = settings_of(folder), dialect or dialect_of(project)
    if existing and stated not in (None, existing.dialect):
        raise UsageError(
            f"the dbt project's SQL is {stated}, and that of {folder} is {existing.dialect}. "
            f"Set 'dialect' in its {_SETTINGS}, or choose another --out."
        )
    dialect = _known(stated or (existing.dialect if existing else _DEFAULT_DIALECT))
    targets = existing.targets if existing else () if dialect in dialect_names() else (_DEFAULT_DIALECT,)
    settings = "\n".join([*mapping_lines({"dialect": dialect} | ({"targets": targets} if targets else {})), ""])

    files, tests, notes = convert_project(project, dialect, schema, vars or {}, partial(_errors, settings))
    if not tests:
        raise UsageError(f"{path} has no dbt tests. Name a dbt project's folder, or one of its property files.")
    if not stated and not existing:
        notes.append(f"The project's SQL is taken to be {dialect}. If it is not, say so with --dialect.")
    if files and not existing and dialect != _DEFAULT_DIALECT:
        files[_SETTINGS] = settings
    if not dry_run:
        refuse_to_replace(() if force else files, folder)
        write_files(files, folder)
    return Imported(files, tuple(folder / name for name in files if not dry_run), tuple(tests), tuple(notes))


def _known(dialect: str) -> str:
    known = load_schema("sqlassay.schema.json")["definitions"]["dialect"]["enum"]
    if dialect not in known:
        raise UsageError(f"unknown dialect '{dialect}'. Name one with --dialect. {did_you_mean(dialect, known)}")
    return dialect


def _errors(settings: str, files: Mapping[str, str]) -> list[Fault]:
    with TemporaryDirectory(prefix="sqlassay_") as folder:
        write_files({**files, _SETTINGS: settings}, Path(folder))
        return [fault for fault in validate(folder) if fault.severity == "error"]
