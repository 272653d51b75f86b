"""Whether a new version of a check lets through data that the old one caught."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from .changes import Finding, Rank, listed, quoted
from .meaning import listed_values, location
from .snapshot import Definition
from .sql import reach
from .versions import SHARED, Ranker, Versions, edited, members, rank_edit, rank_keys, replaced, shown, switch

SUBJECTS = {"rows": "the new rows", "keys": "the keys to merge", "target": "the table after the write"}

# The keys that say what a type asks for. They cannot be compared between two types.
_RULE_KEYS = ("columns", "column", "within", "standing", "query", "condition", "subject")


def rank_check(versions: Versions, replaces_target: bool = False) -> list[Finding]:
    """`replaces_target`: in both plans the owner's table holds just the new rows after its write."""
    rankers = _RANKERS | _BY_TYPE.get(versions.new["type"], {})
    settled = ["owner"]
    if versions.differs("type"):
        settled += _RULE_KEYS
    if versions.differs("to_columns"):
        settled.append("columns")  # they are compared in pairs
    if versions.differs("disabled"):
        settled.append("inlined")  # a check that is off reads nothing
    if replaces_target and versions.new["type"] == "row_count":
        rankers["subject"] = _subject("review")
    if versions.was["owner"] != versions.now["owner"] or _place(versions.old) != _place(versions.new):
        moved = f"no longer checks {shown(_rows(versions.old))}: it moved to {shown(_rows(versions.new))}"
        return [Finding("weakened", moved), *rank_keys(versions, rankers, [*settled, "rows"])]
    return rank_keys(versions, rankers, settled)


def exposes_more(old: Definition, new: Definition) -> bool:
    return bool(new["samples"] > old["samples"] or set(old.get("redact", ())).difference(new.get("redact", ())))


def summary(check: Definition) -> str:
    """Such as: `range` of `amount`, max `10`, where `paid`."""
    columns = check.get("columns") or check.get("column")
    keys = ("min", "max", "equals", "max_age", "values", "regex", "to", "condition", "where", "warn_above")
    options = [f"{key} {shown(check[key])}" for key in keys if key in check]
    if check.get("fail_above") != "0":
        options.append(f"fail_above {shown(check['fail_above'])}" if "fail_above" in check else "never fails")
    if check["subject"] != "rows":
        options.append(f"on {SUBJECTS[check['subject']]}")
    return ", ".join([quoted(check["type"]) + (f" of {shown(columns)}" if columns else ""), *options])


def _rows(check: Definition) -> Any:
    return check.get("rows", check["owner"])


def _place(check: Definition) -> str | None:
    return location(check.get("rows"))


def _subject(rank: Rank) -> Ranker:
    def ranker(versions: Versions, key: str) -> Iterator[Finding]:
        old, new = SUBJECTS[versions.old[key]], SUBJECTS[versions.new[key]]
        yield Finding(rank, f"no longer checks {old}: it now checks {new}")

    return ranker


def _bound(versions: Versions, key: str) -> Iterator[Finding]:
    was, now = versions.was.get(key), versions.now.get(key)
    if was is None or now is None:
        looser = now is None
    elif type(was) is type(now) and not isinstance(was, str) and _has_zone(was) == _has_zone(now):
        looser = now < was if key == "min" else now > was
    else:
        return
    yield Finding("weakened" if looser else "tightened", f"{key} changed {versions.from_to(key)}")


def _has_zone(bound: object) -> bool:
    return getattr(bound, "tzinfo", None) is not None


def _values(versions: Versions, key: str) -> Iterator[Finding]:
    as_numbers = bool(versions.old.get("numeric") and versions.new.get("numeric"))
    old, new = listed_values(versions.old, as_numbers), listed_values(versions.new, as_numbers)
    if versions.new["type"] == "rejected_values":
        old, new = new, old
    if allowed := [text for value, text in new.items() if value not in old]:
        yield Finding("weakened", f"now allows {listed(allowed)}")
    if refused := [text for value, text in old.items() if value not in new]:
        yield Finding("tightened", f"no longer allows {listed(refused)}")


def _numeric(versions: Versions, key: str) -> Iterator[Finding]:
    other = "times" if versions.new["type"] == "range" else "text"
    yield Finding("review", f"now compares values as {'numbers' if versions.new.get(key) else other}")


def _unique_key(versions: Versions, key: str) -> Iterator[Finding]:
    message = f"its key changed {versions.from_to(key)}"
    if versions.gained(key):
        yield Finding("weakened", f"{message}, so the old one may repeat")
    else:
        # A shorter key repeats wherever the longer one did, but in fewer groups.
        counts_groups = any(versions.new.get(limit, "0") != "0" for limit in ("warn_above", "fail_above"))
        yield Finding("review" if counts_groups else "tightened", message)


def _nulls(versions: Versions, key: str) -> Iterator[Finding]:
    if versions.new.get(key) == "distinct":
        yield Finding("weakened", "keys with a NULL may now repeat")
    elif versions.old.get(key) == "distinct":
        yield Finding("tightened", "keys with a NULL may no longer repeat")


def _foreign_key(versions: Versions, key: str) -> Iterator[Finding]:
    old, new = (f"{shown(s.get('columns'))} for {shown(s.get(key))}" for s in (versions.old, versions.new))
    # A longer key is stricter, except that a NULL in the new column excuses the row.
    yield Finding("weakened" if versions.lost(key) else "review", f"its key changed from {old} to {new}")


def _compared_with(versions: Versions, key: str) -> Iterator[Finding]:
    old, new = versions.old.get(key), versions.new.get(key)
    if old is None:
        yield Finding("tightened", f"is now compared with {shown(new)}")
    elif location(old) == location(new):
        yield edited(shown(new), old, new)
    else:
        yield Finding(
            "weakened", f"is no longer compared with {shown(old)}" + (f", but with {shown(new)}" if new else "")
        )


def _condition(versions: Versions, key: str) -> Iterator[Finding]:
    old, new = versions.old.get(key), versions.new.get(key)
    if old and new and (direction := reach(old, new)):
        yield Finding(
            "weakened" if direction == "wider" else "tightened", f"its condition changed {versions.from_to(key)}"
        )
    else:
        yield edited("its condition", old, new)


def _where(versions: Versions, key: str) -> Iterator[Finding]:
    old, new = versions.old.get(key), versions.new.get(key)
    direction = reach(old, new) if old and new else "narrower" if new else "wider"
    if not direction:
        yield edited("its filter", old, new)
        return
    rows = "fewer" if direction == "narrower" else "more"
    message = f"its filter changed {versions.from_to(key)}, so it sees {rows} rows"
    kind, bounds = versions.old["type"], {"min", "max", "equals"} & versions.was.keys()
    wants_rows = kind == "freshness" or (kind == "row_count" and "min" in bounds)
    if direction == "narrower":
        only_wants_rows = wants_rows and bounds <= {"min"}
        yield (
            Finding("tightened", f"{message} that can satisfy it") if only_wants_rows else Finding("weakened", message)
        )
    elif wants_rows:
        yield Finding("weakened", f"{message} that can satisfy it")
    else:
        # More rows dilute a percentage, and can do anything to a query or to a comparison of counts.
        has_share = any("%" in versions.new.get(limit, "") for limit in ("warn_above", "fail_above"))
        yield Finding("review" if has_share or kind == "custom_sql" or "equals" in bounds else "tightened", message)


def _tolerates_no_more(new: str | None, old: str | None) -> bool:
    """On a table of any size. None tolerates everything."""
    if old is None or new is None:
        return old is None
    amount, limit = Fraction(new.removesuffix("%")), Fraction(old.removesuffix("%"))
    return amount == 0 or old == "100%" or (new.endswith("%") == old.endswith("%") and amount <= limit)


def _fail_above(versions: Versions, key: str) -> Iterator[Finding]:
    old, new = versions.old.get(key), versions.new.get(key)
    rank: Rank = "tightened" if _tolerates_no_more(new, old) else "weakened"
    if new is None:
        yield Finding(rank, "no longer fails: it only warns")
    elif old is None:
        yield Finding(rank, "now fails, where it only warned")
    else:
        yield Finding(rank, f"fail_above changed {versions.from_to(key)}")


def _warn_above(versions: Versions, key: str) -> Iterator[Finding]:
    old, new = versions.old.get(key), versions.new.get(key)
    message = f"warn_above changed {versions.from_to(key)}"
    if old is None:
        yield Finding("neutral" if versions.differs("fail_above") else "tightened", message)
    elif _tolerates_no_more(new, old):
        yield Finding("tightened", message)
    else:
        yield Finding("neutral" if _tolerates_no_more(versions.new.get("fail_above"), old) else "weakened", message)


_EACH_COLUMN = members(("weakened", "no longer checks"), ("tightened", "now also checks"))

_RANKERS: dict[str, Ranker] = SHARED | {
    "type": replaced("review", "its type"),
    "name": replaced("neutral", "its name"),
    "description": lambda *_: [Finding("neutral", "its description changed")],
    "rows": rank_edit("its file"),
    "subject": _subject("weakened"),
    "where": _where,
    "warn_above": _warn_above,
    "fail_above": _fail_above,
    "samples": switch(False, "now shows offending values", "no longer shows offending values"),
    "disabled": switch(False, "is turned off by `skip: true`", "is no longer turned off"),
}
_LISTING: dict[str, Ranker] = {"columns": _EACH_COLUMN, "values": _values, "numeric": _numeric}
_BY_TYPE: dict[str, dict[str, Ranker]] = {
    "not_null": {"columns": _EACH_COLUMN},
    "columns": {"columns": _EACH_COLUMN},
    "unique": {"columns": _unique_key, "nulls": _nulls},
    "row_count": {"min": _bound, "max": _bound, "equals": _compared_with},
    "freshness": {"columns": _EACH_COLUMN, "max_age": _bound},
    "accepted_values": _LISTING,
    "rejected_values": _LISTING,
    "range": {"columns": _EACH_COLUMN, "min": _bound, "max": _bound, "numeric": _numeric},
    "length": {"columns": _EACH_COLUMN, "min": _bound, "max": _bound},
    "pattern": {"columns": _EACH_COLUMN, "regex": replaced("review", "its pattern")},
    "references": {"to_columns": _foreign_key, "to": _compared_with},
    "expression": {"condition": _condition},
    "duplicates": {
        "within": members(("tightened", "may no longer repeat across"), ("weakened", "may now repeat across")),
    },
}
