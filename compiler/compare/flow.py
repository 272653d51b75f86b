"""How a new version of a build, a write or the project's settings differs."""

from collections.abc import Iterator

from ..wording import quoted
from . import shared
from .capture import rank_capture
from .changes import Finding
from .loads import rank_watermark
from .params import rank_params
from .versions import SHARED, Ranker, Versions, edited, rank_edit, rank_keys, replaced, shown, switch


def rank_build(versions: Versions) -> list[Finding]:
    return rank_keys(versions, _BUILD, ["owner"])


def rank_write(versions: Versions) -> list[Finding]:
    return rank_keys(versions, _WRITE, ["keep_when_empty"] if versions.differs("strategy") else [])


def rank_settings(versions: Versions) -> list[Finding]:
    return rank_keys(versions, _SETTINGS)


def _skip(versions: Versions, key: str) -> list[Finding]:
    """A skipped job checks nothing and exits 0, and its children go on with its old rows."""
    inner = Versions.of(versions.old.get(key, {}), versions.new.get(key, {}))
    rankers = {"before": _window, "after": _window, "query": _skip_query, "timezone": replaced("review", "its zone")}
    return rank_keys(inner, rankers, [] if inner.old and inner.new else ["timezone"])


def _window(versions: Versions, key: str) -> Iterator[Finding]:
    old, new = versions.old.get(key), versions.new.get(key)
    narrower = new is not None and (old is None or (new < old if key == "before" else new > old))
    message = f"is skipped {'more' if narrower else 'less'} often: {quoted(key)} changed {versions.from_to(key)}"
    yield Finding("weakened" if narrower else "tightened", message)


def _skip_query(versions: Versions, key: str) -> Iterator[Finding]:
    old, new = versions.old.get(key), versions.new.get(key)
    if old and new:
        yield edited("its skip query", old, new)
    elif new:
        yield Finding("weakened", f"is now skipped, with its checks, when this says so: {shown(new)}")
    else:
        yield Finding("tightened", "no longer has a skip query")


def _history(versions: Versions, key: str) -> Iterator[Finding]:
    old, new = versions.old.get(key), versions.new.get(key)
    if old and new:
        yield Finding("review", f"the history table changed {versions.from_to(key)}")
    elif old:
        yield Finding("weakened", f"runs are no longer recorded in {shown(old)}")
    else:
        yield Finding("tightened", f"runs are now recorded in {shown(new)}")


_BUILD: dict[str, Ranker] = SHARED | {
    # The planner makes a table of any view whose rows could change between a check and a write.
    "materialization": replaced("neutral", "its materialization"),
    "gate": switch(True, "its gate is off: a failing check no longer blocks writes", "its checks now block writes"),
    "manual": switch(False, "is now manual: it and its checks run only when selected", "is no longer manual"),
    "private": switch(True, "an engine's error may now quote its values", "an engine's error no longer quotes values"),
    "skip": _skip,
    "watermark": rank_watermark,
    "capture": rank_capture,
}
_WRITE: dict[str, Ranker] = {
    "owner": replaced("review", "the source of its rows"),
    "target": rank_edit("its target"),
    "strategy": replaced("review", "its mode"),
    "keys": replaced("review", "its merge keys"),
    "accepts_duplicates": switch(False, "may now get a row twice", "no longer accepts a row twice"),
    "keep_when_empty": switch(True, "no rows now empty its target", "no rows no longer empty its target"),
}
_SETTINGS: dict[str, Ranker] = shared.SETTINGS | {
    "dialect": replaced("review", "the dialect"),
    "timezone": replaced("review", "the time zone"),
    "fail_on_warning": switch(True, "a warning no longer fails the run", "a warning now fails the run"),
    "history": _history,
    "params": rank_params,
    "row_security": switch(
        False, "rows that row-level security hides now go unchecked", "row-level security can no longer hide rows"
    ),
}
