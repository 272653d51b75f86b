"""How a new version differs in the rows that it sets aside, or in its watermark."""

from collections.abc import Iterator

from .changes import Finding
from .versions import Versions, rank_edit, rank_keys, replaced


def rank_on_fail(versions: Versions, key: str) -> Iterator[Finding]:
    if versions.new.get(key):
        yield Finding("review", "its offending rows are now set aside, and the rest are written")
    else:
        yield Finding("weakened", "its offending rows are no longer set aside")


def rank_watermark(versions: Versions, key: str) -> list[Finding]:
    """A mark that is not found starts anew, and an append then gets every row again."""
    rankers = {
        "source": replaced("review", "the source of its watermark, which starts anew,"),
        "state": replaced("review", "the table of its watermark, which starts anew,"),
        "cursor": replaced("review", "its cursor, which then needs --full-refresh,"),
        "bounds": replaced("review", "its bounds"),
        "values": rank_edit("the SQL of its bounds"),
    }
    return rank_keys(Versions.of(versions.old.get(key, {}), versions.new.get(key, {})), rankers)
