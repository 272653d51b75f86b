"""The commands, as functions. Each joins the stages and adds no logic of its own."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypedDict, Unpack

from .emit import Emitter
from .emit.dialect import load_dialect
from .emit.manifest import manifest
from .execute import Progress, driver_for, execute
from .execute.report import Report
from .faults import Fault, Faults, ProjectError, UsageError
from .output import outdated, write_files
from .plan import make_plan, select_nodes
from .plan.graph import Graph
from .plan.nodes import Plan, Script
from .read import read_project
from .resources import STARTER

StrPath = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """Keyword arguments of every function that reads a project."""

    select: str | Sequence[str]
    exclude: str | Sequence[str]
    vars: Mapping[str, object]
    gate: bool
    fail_on_warning: bool


@dataclass(frozen=True)
class Compiled:
    files: Mapping[str, str]  # by path under the output folder, such as `duckdb/run.sql`
    statements: Mapping[str, tuple[str, ...]]  # each script again, for a driver to execute one by one
    default_folder: Path
    warnings: tuple[Fault, ...]

    def write(self, out: StrPath | None = None) -> list[Path]:
        folder = self._folder(out)
        write_files(self.files, folder)
        return [folder / name for name in self.files]

    def outdated(self, out: StrPath | None = None) -> list[Path]:
        """The files that are missing from the folder, or differ."""
        return outdated(self.files, self._folder(out))

    def _folder(self, out: StrPath | None) -> Path:
        return self.default_folder if out is None else Path(out)


@dataclass(frozen=True)
class NodeInfo:
    name: str
    kind: str
    depends_on: tuple[str, ...]
    file: str


class _Compilation:
    """One reading of a project. Faults gather in one place, whichever stage finds them."""

    def __init__(self, path: StrPath, options: Options) -> None:
        if unknown := set(options) - Options.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        self.options, self.faults = options, Faults()
        self.project = read_project(Path(path), options.get("vars", {}), options.get("gate", False), self.faults)

    def plans(self, dialect: str, scripts: Iterable[Script]) -> tuple[Graph, list[Plan]]:
        graph = Graph(self.project, load_dialect(dialect).table_key, self.faults)
        select, exclude = (_listed(self.options.get("select", ())), _listed(self.options.get("exclude", ())))
        try:
            chosen = select_nodes(graph, select, exclude)
            return graph, [make_plan(graph, chosen, s, self.options.get("fail_on_warning", False)) for s in scripts]
        except UsageError:
            self.faults.raise_errors()  # the likelier reason why a selection is empty
            raise

    def prepare(self, dialect: str, scripts: Iterable[Script]) -> tuple[Emitter, list[Plan]]:
        graph, plans = self.plans(dialect, scripts)
        emitter = Emitter(load_dialect(dialect), graph.lineage.staging)
        for plan in plans:
            self.faults.extend(fault for node in plan.nodes for fault in graph.refusals(node))
            emitter.find_faults(plan, self.faults)
        return emitter, plans

    def prepare_all(self, dialects: str | Sequence[str]) -> dict[str, tuple[Emitter, list[Plan]]]:
        return {name: self.prepare(name, ("run", "test")) for name in _listed(dialects) or self.project.targets}


def _listed(value: str | Sequence[str]) -> Sequence[str]:
    return [value] if isinstance(value, str) else value


def compile(path: StrPath = ".", *, dialects: str | Sequence[str] = (), **options: Unpack[Options]) -> Compiled:
    """Compile a project in memory. Needs no database, and writes nothing."""
    compilation = _Compilation(path, options)
    prepared = compilation.prepare_all(dialects)
    compilation.faults.raise_errors()
    files, statements = {}, {}
    for dialect, (emitter, plans) in prepared.items():
        for plan in plans:
            script, name = emitter.script(plan), f"{dialect}/{plan.script}.sql"
            files[name], statements[name] = script.text, tuple(statement.sql for statement in script.statements)
        files[f"{dialect}/manifest.json"] = manifest(plans[0], dialect)
    return Compiled(files, statements, compilation.project.root / "out", compilation.faults.in_file_order())


def validate(
    path: StrPath = ".", *, dialects: str | Sequence[str] = (), **options: Unpack[Options]
) -> tuple[Fault, ...]:
    """Every error and warning that `compile` would find."""
    try:
        compilation = _Compilation(path, options)
        compilation.prepare_all(dialects)
    except ProjectError as error:
        return error.faults
    return compilation.faults.in_file_order()


def run(
    path: StrPath = ".", *, db: StrPath | None = None, progress: Progress | None = None, **options: Unpack[Options]
) -> Report:
    """Build, check and write. `db` is a DuckDB file or a URL; the default is SQLASSAY_DB, else DuckDB in memory."""
    return _execute("run", path, db, progress, options)


def test(
    path: StrPath = ".", *, db: StrPath | None = None, progress: Progress | None = None, **options: Unpack[Options]
) -> Report:
    """Build and check, and change no target."""
    return _execute("test", path, db, progress, options)


test.__test__ = False  # type: ignore[attr-defined]  # so that pytest does not collect it where it is imported


def _execute(script: Script, path: StrPath, db: StrPath | None, progress: Progress | None, options: Options) -> Report:
    database = os.environ.get("SQLASSAY_DB", "") if db is None else os.fspath(db)
    compilation = _Compilation(path, options)
    emitter, (plan,) = compilation.prepare(driver_for(database).dialect, [script])
    compilation.faults.raise_errors()
    if script == "test" and not plan.has_checks:
        raise UsageError("there is no check to run. Declare one, or widen the selection.")
    report = execute(emitter.script(plan), database, compilation.project.root, progress)
    return replace(report, warnings=compilation.faults.in_file_order())


def ls(path: StrPath = ".", **options: Unpack[Options]) -> list[NodeInfo]:
    """The nodes that `run` would execute, in order, including those that it would refuse."""
    compilation = _Compilation(path, options)
    _, (plan,) = compilation.plans(compilation.project.targets[0], ["run"])
    compilation.faults.raise_errors()
    return [NodeInfo(node.name, node.kind, node.depends_on, node.place.file.path) for node in plan.nodes]


def init(path: StrPath = ".") -> list[Path]:
    """Start a small project that runs as it is. Refuses to replace any file."""
    folder = Path(path)
    sources = sorted(source for source in STARTER.rglob("*") if source.is_file())
    files = {source.relative_to(STARTER).as_posix(): source.read_text(encoding="utf-8") for source in sources}
    if taken := [name for name in files if os.path.lexists(folder / name)]:
        raise UsageError(f"{folder / taken[0]} exists already. Name a new folder.")
    write_files(files, folder)
    return [folder / name for name in files]
