"""Statements in, a `Report` out. The runner is a client that goes on after errors and remembers them."""

import json
import re
from contextlib import closing, suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from ..emit import Script
from ..faults import UsageError
from ..names import Table
from ..plan.nodes import Node
from ..report import NodeResult, Progress, Report
from .session import Session, StatementError

_NOT_RUN = "not run"


@dataclass(frozen=True)
class Driver:
    dialect: str
    module: str  # imported on use: drivers are slow to load, and all but one are extras
    session: str


_DUCKDB = Driver("duckdb", ".duckdb_session", "DuckDbSession")
_POSTGRES = Driver("postgres", ".postgres_session", "PostgresSession")
_BY_SCHEME = {"duckdb": _DUCKDB, "postgres": _POSTGRES, "postgresql": _POSTGRES}


def driver_for(database: str) -> Driver:
    url = re.match(r"([A-Za-z][\w.-]+)(?:\+\w+)?:(?://|\w+:)", database)
    if not url and not re.search(r"(?i)(^|[\s;])(password|pwd|host|dbname)\s*=|:.*@", database):
        return _DUCKDB
    if not url or url[1].lower() not in _BY_SCHEME:
        raise UsageError("the database must be a DuckDB file or a postgresql:// URL.")
    return _BY_SCHEME[url[1].lower()]


def execute(script: Script, database: str, root: Path, progress: Progress | None = None) -> Report:
    driver = driver_for(database)
    session: Session = getattr(import_module(driver.module, __name__), driver.session)(database, script.plan, root)
    errors: dict[str | None, StatementError] = {}  # each node's first; None has the first of all
    rows = []
    with closing(session):
        for folder in script.folders:
            with suppress(OSError):  # the write then errs, and says why
                (root / folder).mkdir(parents=True, exist_ok=True)
        for done, statement in enumerate(script.statements):
            if progress and statement.nodes:
                progress(done, len(script.statements), statement.nodes[0])
            try:
                rows += session.execute(statement.sql, fetch=statement.is_report)
            except StatementError as error:
                for name in (None, *statement.nodes):
                    errors.setdefault(name, error)
            if statement.is_report:
                break  # what follows only raises for other clients

    plan, found = script.plan, {row[0]: row[1:] for row in rows}
    private = any(node.private for node in plan.nodes)
    results = (_result(node, found.get(node.name), errors, private) for node in plan.nodes)
    keeps_tables = plan.script == "run" and any(isinstance(write.target, Table) for write in plan.writes)
    return Report(tuple(results), plan.fail_on_warning, discarded_tables=session.in_memory and keeps_tables)


def _result(
    node: Node, row: tuple[Any, ...] | None, errors: dict[str | None, StatementError], any_private: bool
) -> NodeResult:
    status, failures, message, sample = row or ("error", None, _NOT_RUN, None)
    if status == "error" and message == _NOT_RUN and (error := errors.get(node.name) or errors.get(None)):
        private = node.private if node.name in errors else any_private
        message = error.error_class if private else str(error)
    return NodeResult(node.name, node.kind, status, failures, message, _parse_sample(sample), str(node.place))


def _parse_sample(sample: str | None) -> list[dict[str, Any]] | None:
    # NaN is not JSON, and a float would round a long decimal, so both stay text.
    entries: list[dict[str, Any]] | None = json.loads(sample or "null", parse_constant=str, parse_float=_float_or_text)
    return entries


def _float_or_text(text: str) -> float | str:
    digits = re.sub(r"[eE].*|\D", "", text).strip("0")
    return float(text) if (len(digits) <= 15 and len(text) < 300) or repr(float(text)) == text else text
