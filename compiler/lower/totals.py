"""Checks on totals: which figures they take, when those fail, and what to say."""

from ..model import Freshness, RowCount
from .forms import Ago, Amount, Case, Column, Figure, Newest, RowsOf, RowTotal, Totals, Words
from .predicates import TIMES

# A value further ahead than this is a placeholder or a slip, and would hide that the rest are stale.
_HORIZON_HOURS = 24


def row_count(rule: RowCount) -> Totals:
    total = Figure("total")
    bounds: dict[str, int | Ago | RowsOf] = {}
    problems = []
    if rule.min is not None:
        bounds["min_rows"] = rule.min
        problems.append(Case("total", "<", "min_rows", ("too few rows: ", total, f" < {rule.min}")))
    if rule.max is not None:
        bounds["max_rows"] = rule.max
        problems.append(Case("total", ">", "max_rows", ("too many rows: ", total, f" > {rule.max}")))
    if rule.equals:
        bounds["other"] = RowsOf(rule.equals)
        words = (f"not as many rows as {rule.equals} - ", total, " != ", Figure("other"))
        tolerance = Amount.parse(rule.tolerance) if rule.tolerance else None
        allowed = (f", by more than {rule.tolerance}",) if tolerance else ()
        problems.append(Case("total", "<>", "other", (*words, *allowed), tolerance))
    return Totals(RowTotal(), tuple(bounds.items()), tuple(problems), (Figure("total", "rows"),))


def freshness(rule: Freshness, column: Column, shows_value: bool) -> Totals:
    def newest_is(age: str) -> Words:
        shown = ("the newest value, ", Figure("newest", "time"), f", is {age}")
        return shown if shows_value else (f"the newest value is {age}",)

    problems = (
        Case("unreadable", ">", 0, ("values that are not ISO dates or timestamps: ", Figure("unreadable"))),
        Case("newest", "IS NULL", None, ("there is no value",)),
        Case("newest", "<", "oldest_allowed", newest_is(f"older than {rule.max_age}")),
    )
    return Totals(
        Newest(column, _HORIZON_HOURS * 3_600_000),
        (("oldest_allowed", Ago(rule.milliseconds)),),
        problems[1:] if column.kind in TIMES else problems,
        newest_is(f"within {rule.max_age}"),
        Case("ahead", ">", 0, (f"; ignored as more than {_HORIZON_HOURS} hours ahead: ", Figure("ahead"))),
    )
