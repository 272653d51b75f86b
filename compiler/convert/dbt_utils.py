"""The tests of dbt_utils."""

from dataclasses import replace
from typing import Any

from ..drafts import DraftCheck
from . import forms
from .outcome import NotConvertibleError
from .scope import Converter, Scope, nested, number, query
from .sql import may_have_or, pasted

CONVERTERS: list[Converter] = []


def _test(converter: Converter) -> Converter:
    CONVERTERS.append(converter)
    return converter


@_test
def accepted_range(
    scope: Scope, column_name: Any, min_value: Any = None, max_value: Any = None, inclusive: Any = True
) -> DraftCheck:
    return forms.in_range(scope, scope.column(column_name), min_value, max_value, not inclusive)


@_test
def at_least_one(scope: Scope, column_name: Any, group_by_columns: Any = ()) -> DraftCheck:
    if group_by_columns or scope.thresholds.count:
        return scope.measured(f"count({pasted(column_name)})", "{} > 0".format, group_by_columns)
    return scope.narrowed(f"{pasted(column_name)} IS NOT NULL").check("row_count", min=1)


@_test
def cardinality_equality(scope: Scope, column_name: Any, to: Any, field: Any) -> DraftCheck:
    here, there = (
        scope.select("count(*) AS n_rows", [column_name]),
        scope.other(to).select("count(*) AS n_rows", [field]),
    )
    return forms.differing(scope, here, there)


@_test
def equal_rowcount(scope: Scope, compare_model: Any, group_by_columns: Any = ()) -> DraftCheck:
    forms.refuse(group_by_columns=group_by_columns)
    scope.refuse_thresholds("the difference between the counts")
    return scope.check("row_count", equals=str(scope.other(compare_model).relation.table))


@_test
def equality(
    scope: Scope, compare_model: Any, compare_columns: Any = None, exclude_columns: Any = None, precision: Any = None
) -> DraftCheck:
    forms.refuse(exclude_columns=exclude_columns, precision=precision)
    scope.refuse_thresholds("a weighted sum of the differing rows")
    if not compare_columns:
        raise NotConvertibleError("dbt asks the database for the columns to compare. List them in 'compare_columns'.")
    columns = ", ".join(map(str, scope.columns(compare_columns)))
    return forms.differing(scope, scope.select(columns), scope.other(compare_model).select(columns))


@_test
def expression_is_true(scope: Scope, expression: Any, column_name: Any = None) -> DraftCheck:
    return scope.not_false(pasted(expression) if column_name is None else f"{pasted(column_name)} {pasted(expression)}")


@_test
def fewer_rows_than(scope: Scope, compare_model: Any, group_by_columns: Any = ()) -> DraftCheck:
    forms.refuse(group_by_columns=group_by_columns)
    scope.refuse_thresholds("the difference between the counts")
    return forms.compared(
        scope, scope.other(compare_model), ("count(*)", "count(*)"), "here.measured >= there.measured"
    )


@_test
def mutually_exclusive_ranges(
    scope: Scope,
    lower_bound_column: Any,
    upper_bound_column: Any,
    partition_by: Any = None,
    gaps: Any = "allowed",
    zero_length_range_allowed: Any = False,
) -> DraftCheck:
    gap = {"not_allowed": "=", "allowed": "<=", "required": "<"}.get(str(gaps))
    if not gap:
        raise NotConvertibleError(f"'gaps' cannot be {gaps!r}")
    lower, upper = pasted(lower_bound_column), pasted(upper_bound_column)
    within = f"PARTITION BY {pasted(partition_by)} " if partition_by else ""
    ranges = scope.select(
        f"{lower} AS range_start, {upper} AS range_end,\n"
        f"  lead({lower}) OVER ({within}ORDER BY {lower}, {upper}) AS next_start,\n"
        f"  row_number() OVER ({within}ORDER BY {lower} DESC, {upper} DESC) AS from_last"
    )
    return query(
        f"SELECT *\nFROM {nested(ranges)} AS ranges\nWHERE CASE\n"
        f"  WHEN range_start {'<=' if zero_length_range_allowed else '<'} range_end\n"
        f"    AND (range_end {gap} next_start OR (next_start IS NULL AND from_last = 1)) THEN 0\n"
        "  ELSE 1\nEND = 1"
    )


@_test
def not_accepted_values(scope: Scope, column_name: Any, values: Any, quote: Any = True) -> DraftCheck:
    rejected = forms.ValueList(scope, values, quote)
    return forms.listed(scope, scope.column(column_name), rejected, accepted=False, counts_values=True)


@_test
def not_constant(scope: Scope, column_name: Any, group_by_columns: Any = ()) -> DraftCheck:
    return scope.measured(f"count(DISTINCT {pasted(column_name)})", "{} <> 1".format, group_by_columns)


@_test
def not_empty_string(scope: Scope, column_name: Any, trim_whitespace: Any = True) -> DraftCheck:
    return scope.not_false(("trim({}) <> ''" if trim_whitespace == 1 else "{} <> ''").format(pasted(column_name)))


@_test
def not_null_proportion(
    scope: Scope, column_name: Any, at_least: Any, at_most: Any = 1, group_by_columns: Any = ()
) -> DraftCheck:
    column, least = scope.column(column_name), number(at_least)
    is_plain = number(at_most) == 1 and not group_by_columns and not scope.thresholds.count
    if is_plain and column.name and least is not None and 0 <= least <= 1 and round(least, 8) == least:
        check = forms.not_null(scope, column)
        key = "warn_above" if scope.thresholds.fail is None else "fail_above"
        return replace(check, options={**check.options, key: f"{(100 - 100 * least).normalize():f}%"})
    # Multiplied out, since some engines divide whole numbers to a whole number.
    within = f"BETWEEN ({pasted(at_least)}) * count(*) AND ({pasted(at_most)}) * count(*)"
    return scope.measured(f"count({column})", lambda present: f"{present} {within}", group_by_columns)


@_test
def recency(
    scope: Scope,
    field: Any,
    datepart: Any,
    interval: Any,
    ignore_time_component: Any = False,
    group_by_columns: Any = (),
) -> DraftCheck:
    return forms.recent(scope, scope.column(field), datepart, interval, group_by_columns, ignore_time_component)


@_test
def relationships_where(
    scope: Scope, column_name: Any, to: Any, field: Any, from_condition: Any = None, to_condition: Any = None
) -> DraftCheck:
    column, parent = scope.column(column_name), scope.other(to).narrowed(to_condition)
    if from_condition and may_have_or(pasted(from_condition)):
        # dbt adds no brackets, so an OR lets rows with a NULL key in, and they fail.
        children = scope.narrowed(f"{column} IS NOT NULL AND {pasted(from_condition)}")
        return forms.orphans(children, column, parent, scope.column(field))
    return forms.references(scope.narrowed(from_condition), column, parent, scope.column(field))


@_test
def sequential_values(
    scope: Scope, column_name: Any, interval: Any = 1, datepart: Any = None, group_by_columns: Any = ()
) -> DraftCheck:
    forms.refuse(datepart=datepart)
    column = scope.column(column_name)
    return forms.stepping(scope, column, column, group_by_columns, f"this_value = previous_value + {pasted(interval)}")


@_test
def unique_combination_of_columns(scope: Scope, combination_of_columns: Any, quote_columns: Any = False) -> DraftCheck:
    return forms.unique(scope, scope.columns(combination_of_columns, quote_columns), skips_nulls=False)
