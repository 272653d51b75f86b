"""How a job's change data capture, deduplication and added columns differ."""

from collections.abc import Iterator

from ..capture.options import Capture
from ..plain import plain
from .changes import Finding
from .versions import Ranker, Versions, rank_keys, replaced, switch


def rank_capture(versions: Versions, key: str) -> list[Finding]:
    old, new = (side.get(key, plain(Capture())) for side in (versions.old, versions.new))
    return rank_keys(Versions.of(old, new), _OPTIONS)


def _kind(versions: Versions, key: str) -> Iterator[Finding]:
    if versions.old.get(key) == "scd2":
        yield Finding("weakened", f"no longer keeps the history of its rows: it changed {versions.from_to(key)}")
    else:
        yield Finding("review", f"its change data capture changed {versions.from_to(key)}")


def _flag(on: str, off: str) -> Ranker:
    return lambda versions, key: [Finding("review", on if versions.new.get(key) else off)]


_OPTIONS: dict[str, Ranker] = {
    "kind": _kind,
    "deduplicate": switch(False, "now drops repeated keys, and does not fail on them", "repeated keys now fail it"),
    "order_by": replaced("review", "which of several duplicates it keeps"),
    "reloads_delete": _flag("a reload now deletes the keys that it lacks", "a reload no longer deletes any key"),
    "hard_delete": switch(False, "no longer keeps what was deleted marked as such", "now keeps deleted keys, marked"),
    "correct_valid_from": _flag("its first versions now start in 1900", "its first versions no longer start in 1900"),
    "latest": _flag("now takes only the newest reload", "no longer takes only the newest reload"),
    "identity": _flag("now adds `__identity`", "no longer adds `__identity`"),
    "last_updated": _flag("now adds `__last_updated`", "no longer adds `__last_updated`"),
    "persisted": replaced("review", "the last timestamps that it persists"),
    "generated": replaced("review", "its generated columns"),
}
