"""Recognise what sqlglot would translate into something with another meaning, and name it.

The target's vocabulary says how to write each idiom, or that it cannot be written.
"""

import re
from collections.abc import Set
from typing import NamedTuple

from sqlglot import exp

from ..sql.query import Query

_SECONDS = {"SECOND": 1, "MINUTE": 60, "HOUR": 3600, "DAY": 86_400, "WEEK": 604_800}
_NEVER_FRACTIONAL = (exp.Predicate, exp.Connector, exp.Boolean, exp.Null, exp.Count, exp.Concat, exp.TimeToStr)


class Idiom(NamedTuple):
    name: str
    parts: dict[str, exp.Expr]


def recognise(node: exp.Expr, query: Query, traits: Set[str]) -> Idiom | None:
    """`traits` are those of the dialect that the query is written in."""
    parts = {key: value for key, value in node.args.items() if isinstance(value, exp.Expr)}
    name: str | None
    match node:
        case exp.Cast():
            name = _cast(node, traits)
        case exp.Substring() if "start" in parts and not _is_positive(parts["start"]):
            name = next((trait for trait in traits if trait.startswith("substring_")), None)
        case exp.Extract() if node.name.lower() in ("second", "seconds"):
            name = "whole_seconds" if "whole_seconds" in traits else "fractional_seconds"
        case exp.DateDiff() | exp.TimestampDiff() if "elapsed_date_diff" in traits:
            name = _elapsed(node, query, parts)
        case exp.Div() if "integer_division" in traits:
            name = "integer_division"
        case exp.Bracket():
            name = _subscript(node, traits)
        case exp.TimeToStr() if re.search("[a-zA-Z]", re.sub(r"%-?\w(strict)?", "", node.text("format"))):
            name = "letters_in_a_time_format"
        case exp.GenerateSeries() if "series_as_array" in traits:
            name = "array_series" if "step" in parts else "array_series_either_way"
        case exp.ConcatWs() if any(_is_array(part) for part in node.expressions):
            name = "concat_ws_of_an_array"
        case exp.Anonymous():
            parts = {f"arg{index}": value for index, value in enumerate(node.expressions, 1)}
            name = _unparsed_function(node, parts, traits)
        case exp.Count() if not parts:
            name = "count_without_argument"
        case exp.Quantile() if type(node) is exp.Quantile and "continuous_percentile" in traits:
            name = "continuous_percentile"
        case exp.Func():
            name = node.key
        case _:
            name = _clause(node)
    return Idiom(name, parts) if name else None


def _is_positive(value: exp.Expr) -> bool:
    return value.is_int and int(value.to_py()) > 0


def _is_array(value: exp.Expr) -> bool:
    return isinstance(value, exp.Array | exp.ArrayAgg | exp.ArrayUniqueAgg | exp.RegexpSplit)


def _cast(cast: exp.Cast, traits: Set[str]) -> str | None:
    value = cast.this.unnest()
    is_whole = value.is_int or (value.is_string and value.name.isdigit()) or isinstance(value, _NEVER_FRACTIONAL)
    if "truncating_cast" in traits and cast.to.is_type(*exp.DataType.INTEGER_TYPES) and not is_whole:
        return "truncating_try_cast" if isinstance(cast, exp.TryCast) else "truncating_cast"
    if cast.to.is_type("decimal") and not cast.to.expressions and not isinstance(cast, exp.TryCast):
        return next((trait for trait in traits if trait.endswith("_decimal")), None)
    if "cutting_cast" in traits and cast.to.is_type(*exp.DataType.TEXT_TYPES) and cast.to.expressions:
        return "cutting_cast"
    return "try_cast" if isinstance(cast, exp.TryCast) else None


def _elapsed(node: exp.Expr, query: Query, parts: dict[str, exp.Expr]) -> str:
    """`datediff(end, start)` counts dates and `datediff(day, start, end)` whole days, but they parse alike."""
    unit = node.text("unit").upper()
    names_unit = re.compile(rf"\s*\(\s*{re.escape(unit)}\s*,", re.IGNORECASE).match(
        query.text, node.meta.get("end", 0) + 1
    )
    if isinstance(node, exp.DateDiff) and unit == "DAY" and not names_unit:
        return "dates_between"
    if unit not in _SECONDS:
        return "whole_months_between" if unit == "MONTH" else "whole_calendar_units_between"
    parts["seconds"] = exp.Literal.number(_SECONDS[unit])
    return "whole_units_between"


def _subscript(bracket: exp.Bracket, traits: Set[str]) -> str | None:
    index = bracket.expressions[0] if bracket.expressions else exp.Null()
    if isinstance(index, exp.Neg) or (isinstance(index, exp.Slice) and index.find(exp.Neg)):
        return "negative_subscript" if "subscripts_from_end" in traits else "subscript_before_the_start"
    counts_from_zero = "subscripts_from_zero" in traits and not bracket.args.get("source_offset")
    return "computed_subscript" if counts_from_zero and not isinstance(index, exp.Literal) else None


def _unparsed_function(call: exp.Anonymous, parts: dict[str, exp.Expr], traits: Set[str]) -> str:
    name = call.name.lower()
    if name in ("date_part", "datepart") and len(parts) == 2 and parts["arg1"].name.lower().startswith("second"):
        parts["expression"] = parts.pop("arg2")
        return "whole_seconds" if "whole_seconds" in traits else "fractional_seconds"
    return next((trait for trait in traits if trait.endswith(f".{name}")), name)


def _clause(node: exp.Expr) -> str | None:
    match node:
        case exp.Star() if any(node.args.get(key) for key in ("except_", "replace", "rename")):
            return "star_with_changes"
        case exp.Ordered() if isinstance(node.this, exp.Var):
            return "order_by_all"
        case exp.SetOperation() if node.args.get("by_name"):
            return "union_by_name"
        case exp.Glob():
            return "glob"
    return None
