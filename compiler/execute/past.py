"""Read past runs back from the history table."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime

from ..plan.identity import identity
from ..plan.nodes import Plan
from ..report import PastRun
from .session import Session, StatementError


def read_history(session: Session, query: str, plan: Plan) -> Mapping[str, tuple[PastRun, ...]]:
    """Each node's runs, oldest first. A row of version 1 has no identity, and can only be matched by its name."""
    names = {identity(node): node.name for node in plan.nodes}
    runs: dict[str, list[PastRun]] = defaultdict(list)
    with suppress(StatementError):  # a role may have the right to add rows and none to read them
        for name, key, at, status, failures, *figures in session.execute(query, fetch=True):
            moment = datetime.fromisoformat(str(at)).replace(tzinfo=UTC)
            measured, low, high = (None if figure is None else float(figure) for figure in figures)
            runs[names.get(key, "") if key else name].append(
                PastRun(moment, status, failures, measured, low, high, by_name=not key)
            )
    return {name: tuple(sorted(runs[name], key=lambda run: run.at)) for name in names.values() if name in runs}
