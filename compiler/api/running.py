"""`run` and `test`."""

from dataclasses import replace
from typing import Unpack

from ..execute import execute
from ..execute.drivers import database_of, dialect_of
from ..faults import UsageError
from ..plan.nodes import Script
from ..report import Progress, Report
from .compilation import Compilation, Options, StrPath


def run(
    path: StrPath = ".",
    *,
    db: object = None,
    progress: Progress | None = None,
    details: bool = False,
    **options: Unpack[Options],
) -> Report:
    """Build, check and write.

    `db` is a DuckDB file, a URL or a Spark session; the default is SQLASSAY_DB, else DuckDB in memory.
    `details` adds each node's SQL and its past runs to the report.
    """
    return _execute("run", path, database_of(db), progress, details, options)


def test(
    path: StrPath = ".",
    *,
    db: object = None,
    progress: Progress | None = None,
    details: bool = False,
    **options: Unpack[Options],
) -> Report:
    """Build and check, and change no target. The arguments are those of `run`."""
    return _execute("test", path, database_of(db), progress, details, options)


test.__test__ = False  # type: ignore[attr-defined]  # so that pytest does not collect it where it is imported


def _execute(
    script: Script, path: StrPath, database: object, progress: Progress | None, details: bool, options: Options
) -> Report:
    compilation = Compilation(path, options)
    emitter, (plan,) = compilation.prepare(dialect_of(database), [script])
    compilation.faults.raise_errors()
    if script == "test" and not plan.has_checks:
        raise UsageError("there is no check to run. Declare one, or widen the selection.")
    history_query = emitter.history_query(plan.history) if details and plan.history else None
    report = execute(emitter.script(plan), database, compilation.project.root, progress, history_query)
    if details:
        queries = {node.name: emitter.query_of(node) for node in plan.nodes}
        report = replace(report, nodes=tuple(replace(node, sql=queries.get(node.name)) for node in report.nodes))
    return replace(report, warnings=compilation.faults.in_file_order())
