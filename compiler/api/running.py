"""`run` and `test`."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Unpack

from ..execute import execute
from ..execute.drivers import database_of, dialect_of, label_of
from ..faults import UsageError
from ..paths import StrPath
from ..plan import make_plan, select_nodes
from ..plan.nodes import CheckNode, Plan, Script
from ..plan.select import Selector
from ..report import Origin, Progress, Report
from .compilation import Compilation, Options, listed
from .details import explained
from .reporting import ReportFiles


def run(
    path: StrPath = ".",
    *,
    db: object = None,
    accept: str | Sequence[str] = (),
    progress: Progress | None = None,
    details: bool = False,
    reports: StrPath | Iterable[StrPath] = (),
    **options: Unpack[Options],
) -> Report:
    """Build, check and write.

    `db` is a DuckDB or SQLite file, a URL or a Spark session; the default is SQLASSAY_DB, else DuckDB in memory.
    `accept` selects the checks with `max_change` whose baseline starts anew from this run.
    `details` adds each node's SQL and its past runs to the report.
    `reports` are files to write the report to, each in the format of its ending: .html, .xml, .json, .md or .txt.
    """
    return _execute("run", path, database_of(db), accept, progress, details, ReportFiles(reports), options)


def test(
    path: StrPath = ".",
    *,
    db: object = None,
    accept: str | Sequence[str] = (),
    progress: Progress | None = None,
    details: bool = False,
    reports: StrPath | Iterable[StrPath] = (),
    **options: Unpack[Options],
) -> Report:
    """Build and check, and change no target. The arguments are those of `run`."""
    return _execute("test", path, database_of(db), accept, progress, details, ReportFiles(reports), options)


test.__test__ = False  # type: ignore[attr-defined]  # so that pytest does not collect it where it is imported


def _execute(
    script: Script,
    path: StrPath,
    database: object,
    accept: str | Sequence[str],
    progress: Progress | None,
    details: bool,
    files: ReportFiles,
    options: Options,
) -> Report:
    compilation, dialect = Compilation(path, options), dialect_of(database)
    emitter, (plan,) = compilation.prepare(dialect, [script])
    compilation.faults.raise_errors()
    if script == "test" and not plan.has_checks:
        raise UsageError("there is no check to run. Declare one, or widen the selection.")
    plan = replace(plan, accepted=_accepted(compilation, plan, listed(accept)))
    files.check(plan, compilation.project.root, database)
    origin = _origin(compilation, plan, label_of(database, dialect))
    details = details or files.need_details
    history_query = emitter.history_query(plan.history) if details and plan.history else None
    report = execute(emitter.script(plan), database, compilation.project.root, progress, history_query)
    report = explained(report, plan, emitter, compilation.project.root, details)
    report = replace(report, warnings=compilation.faults.in_file_order(), origin=origin)
    files.write(report)
    return report


def _accepted(compilation: Compilation, plan: Plan, selectors: Sequence[str]) -> frozenset[str]:
    checks = (node for node in plan.nodes if isinstance(node, CheckNode) and not node.check.disabled)
    with_baseline = {node.name for node in checks if getattr(node.check.rule, "max_change", None)}
    accepted: set[str] = set()
    for selector in selectors:
        if not (found := with_baseline & Selector(compilation.graph).nodes([selector])):
            raise UsageError(f"--accept '{selector}' selects no check of this run that has a baseline (max_change).")
        accepted |= found
    return frozenset(accepted)


def _origin(compilation: Compilation, plan: Plan, database: str) -> Origin:
    project, graph = compilation.project, compilation.graph
    select, exclude = (tuple(listed(compilation.options.get(key, ()))) for key in ("select", "exclude"))
    whole = plan
    if select or exclude:
        with suppress(UsageError):  # every job may be manual
            whole = make_plan(graph, select_nodes(graph, (), ()), plan.script, False)
    return Origin(
        project=project.name or project.root.resolve().name,
        database=database,
        script=plan.script,
        started=datetime.now(UTC),
        environment=project.environment,
        select=select,
        exclude=exclude,
        nodes_in_project=len(whole.nodes),
    )
