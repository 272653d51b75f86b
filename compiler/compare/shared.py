"""How a check's derived columns, sample columns and filter on its parent differ, and the settings for history."""

from collections.abc import Iterator

from ..wording import listed, quoted
from .changes import Finding
from .sql import reach
from .versions import Ranker, Versions, edited, replaced


def _derive(versions: Versions, key: str) -> Iterator[Finding]:
    old, new = ({name.lower(): sql for name, sql in side.get(key, {}).items()} for side in (versions.old, versions.new))
    for name in {**old, **new}:
        if name not in old or name not in new:
            yield Finding("review", f"{quoted(name)} is {'no longer' if name in old else 'now'} a derived column")
        elif Versions.of({"query": old[name]}, {"query": new[name]}).differs("query"):
            yield edited(f"the derived column {quoted(name)}", old[name], new[name])


def _sample_columns(versions: Versions, key: str) -> Iterator[Finding]:
    if key not in versions.new:
        message = f"its sample is no longer of {listed(versions.old[key])}"
        yield Finding("review" if versions.new["samples"] else "neutral", message)
    elif gained := versions.gained(key):
        yield Finding("review", f"its sample now shows {listed(gained)}")
    else:
        yield Finding("neutral", f"its sample no longer shows {listed(versions.lost(key))}")


def _to_where(versions: Versions, key: str) -> Iterator[Finding]:
    old, new = versions.old.get(key), versions.new.get(key)
    direction = reach(old, new) if old and new else "narrower" if new else "wider"
    message = f"its filter on {quoted('to')} changed {versions.from_to(key)}"
    if not direction:
        yield edited(f"its filter on {quoted('to')}", old, new)
    elif versions.new["type"] != "references":  # a row that is left out there can no longer be missing here
        yield Finding("weakened" if direction == "narrower" else "review", message)
    elif direction == "wider":
        yield Finding("weakened", f"{message}, so more rows count as parents")
    else:
        yield Finding("tightened", f"{message}, so fewer rows count as parents")


def _baseline(versions: Versions, key: str) -> Iterator[Finding]:
    if key in versions.old and key in versions.new:
        yield Finding("review", "its baseline starts anew, so its next value passes however far it has moved")
    else:
        yield Finding("neutral", f"{'now has a' if key in versions.new else 'no longer has a'} baseline")


def _history_days(versions: Versions, key: str) -> Iterator[Finding]:
    old, new = versions.old.get(key), versions.new.get(key)
    if new is None or (old is not None and new > old):
        yield Finding("neutral", f"history is kept for longer: {quoted(key)} changed {versions.from_to(key)}")
    else:
        yield Finding("review", f"the next run removes this project's history from before the last {new} days")


CHECKS: dict[str, Ranker] = {
    "derive": _derive,
    "sample_columns": _sample_columns,
    "to_where": _to_where,
    "baseline": _baseline,
}
SETTINGS: dict[str, Ranker] = {
    # History is looked up by these two, so baselines and trends start anew.
    "project": replaced("review", "the project's name"),
    "environment": replaced("review", "the environment"),
    "history_days": _history_days,
}
