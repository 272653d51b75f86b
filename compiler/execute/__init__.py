"""Statements in, a `Report` out. The runner is a client that goes on after errors and remembers them."""

import json
import re
import time
from collections import defaultdict
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..dialect import Dialect
from ..emit import Script, Statement
from ..faults import UsageError
from ..names import Table
from ..paths import on_disk
from ..plan.nodes import CheckNode, Node, Plan, WriteNode
from ..report import NodeResult, PrintedFloat, Progress, Report
from .drivers import open_session
from .past import read_history
from .session import Access, Session, StatementError
from .streams import takes_one_query

__all__ = ["Access", "execute", "open_session"]

_NOT_RUN = "not run"

# Each node's first error; None has the first of all.
Errors = dict[str | None, StatementError]


def execute(
    script: Script,
    database: object,
    dialect: Dialect,
    root: Path,
    progress: Progress | None = None,
    history_query: str | None = None,
) -> tuple[Report, dict[str, str]]:
    """The report, and the parameters' values where the script tells them."""
    plan, access = script.plan, _access(script.plan, root)
    with closing(open_session(database, access, dialect.name)) as session:
        if session.in_memory and _moves_marks(plan):
            raise UsageError("watermarks need a database, or each run would load every row again. Give --db.")
        for folder in script.folders:
            with suppress(OSError):  # the write then errs, and says why
                on_disk(root, folder).mkdir(parents=True, exist_ok=True)
        results, values = _results(plan, _to_send(script, dialect), session, progress)
        report = Report(results, plan.fail_on_warning)
        history = read_history(session, history_query, plan) if history_query else {}
    wrote = plan.history or any(node.kind == "write" and node.status == "pass" for node in report.nodes)
    discarded = bool(session.in_memory and access.keeps_changes and wrote)
    return replace(report, history=history, discarded_tables=discarded), values


def _moves_marks(plan: Plan) -> bool:
    return plan.script == "run" and any(isinstance(node, WriteNode) and node.marks for node in plan.nodes)


def _access(plan: Plan, root: Path) -> Access:
    targets = {write.target for write in plan.writes if isinstance(write.target, Table)}
    expects_tables = any(isinstance(rows, Table) and rows not in targets for rows in plan.reads)
    loads, records = (bool(targets) and plan.script == "run") or _moves_marks(plan), bool(plan.history)
    has_state = any(node.dataset.mark for node in plan.nodes)
    return Access(root, bool(targets) or records or has_state, loads or records, expects_tables, loads)


def _to_send(script: Script, dialect: Dialect) -> list[Statement]:
    """Only other clients need a script to raise."""
    if not takes_one_query(dialect):
        return [statement for statement in script.parts if statement.role != "raise"]
    parts = (statement.sql for statement in script.parts if statement.role not in ("raise", "params"))
    return [Statement(f"{script.terminator}\n".join(parts), tuple(node.name for node in script.plan.nodes), "report")]


def _results(
    plan: Plan, statements: list[Statement], session: Session, progress: Progress | None
) -> tuple[tuple[NodeResult, ...], dict[str, str]]:
    errors: Errors = {}
    seconds: dict[str, float] = defaultdict(float)
    rows, values, unrecorded = [], {}, None
    for done, statement in enumerate(statements):
        if progress and statement.nodes:
            progress(done, len(statements), statement.nodes[0])
        started = time.perf_counter()
        try:
            if statement.role != "params":
                rows += session.execute(statement.sql, fetch=statement.role == "report")
            elif not errors:
                values = _values(plan, session.execute(statement.sql, fetch=True)[0])
        except StatementError as error:
            unrecorded = unrecorded or (error if statement.role == "history" else None)
            for name in (None, *statement.nodes):
                errors.setdefault(name, error)
        for name in statement.nodes:
            seconds[name] += (time.perf_counter() - started) / len(statement.nodes)

    found = {row[0]: row[1:] for row in rows}
    private = any(node.private for node in plan.nodes)
    results = [_result(node, found.get(node.name), errors, private, seconds.get(node.name)) for node in plan.nodes]
    if unrecorded and plan.history:
        message = unrecorded.error_class if private else str(unrecorded)
        name, place = f"history ({plan.history.table})", str(plan.history.place)
        results.append(NodeResult(name, "write", "error", None, message, None, place, name))
    return tuple(results), values


def _values(plan: Plan, row: tuple[Any, ...]) -> dict[str, str]:
    texts = {param.name: param.read(value, plan.timezone) for param, value in zip(plan.params, row, strict=True)}
    return {name: text for name, text in texts.items() if text is not None}


def _result(
    node: Node, row: tuple[Any, ...] | None, errors: Errors, any_private: bool, timed: float | None
) -> NodeResult:
    """`timed` is the node's share of its statements' time, for a script that has no clock."""
    cells: tuple[Any, ...] = (*(row or ("error", None, _NOT_RUN)), None, None, None)
    status, failures, message, sample, rows, seconds = cells[:6]
    seconds = timed if seconds is None and status != "skipped" else seconds
    if status == "error" and message == _NOT_RUN and (error := errors.get(node.name) or errors.get(None)):
        private = node.private if node.name in errors else any_private
        message = error.error_class if private else str(error)
    return NodeResult(
        node.name,
        node.kind,
        status,
        failures,
        message,
        _parse_sample(sample),
        str(node.place),
        owner=node.dataset.name,
        depends_on=node.depends_on,
        description=node.check.description if isinstance(node, CheckNode) else None,
        rows=None if rows is None else int(rows),
        seconds=None if seconds is None else round(float(seconds), 3),
    )


def _parse_sample(sample: str | None) -> list[dict[str, Any]] | None:
    # NaN is not JSON, and a float would round a long decimal, so both stay text.
    entries: list[dict[str, Any]] | None = json.loads(sample or "null", parse_constant=str, parse_float=_float_or_text)
    return entries


def _float_or_text(text: str) -> float | str:
    digits = re.sub(r"[eE].*|\D", "", text).strip("0")
    return PrintedFloat(text) if (len(digits) <= 15 and len(text) < 300) or repr(float(text)) == text else text
