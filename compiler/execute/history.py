"""Read past runs back from the history table."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime

from ..report import PastRun
from .session import Session, StatementError


def read_history(session: Session, query: str) -> Mapping[str, tuple[PastRun, ...]]:
    runs: dict[str, list[PastRun]] = {}
    with suppress(StatementError):  # a role may have the right to add rows and none to read them
        for node, at, status, failures in session.execute(query, fetch=True):
            moment = datetime.fromisoformat(str(at)).replace(tzinfo=UTC)
            runs.setdefault(node, []).append(PastRun(moment, status, failures))
    return {node: tuple(past) for node, past in runs.items()}
