"""Idioms that depend on a call's arguments, and that only some targets would misread.

One counts only where the target's vocabulary lists it, and then comes before those of idioms.py.
"""

import re
from collections.abc import Set
from functools import reduce

from sqlglot import exp

from .idioms import Idiom

_PLAIN_FIELDS = {"year", "quarter", "month", "day", "hour", "minute", "second", "seconds"}
_COMPARISONS = (exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE, exp.Between)
_FIELDS = {"doy": "dayofyear", "dayofyear": "dayofyear", "week": "weekofyear", "isodow": "dayofweekiso"}


def variant(node: exp.Expr, traits: Set[str]) -> Idiom | None:
    """`traits` are those of the dialect that the query is written in."""
    parts = {key: value for key, value in node.args.items() if isinstance(value, exp.Expr)}
    name = _of_text(node, parts) or _of_number(node, parts, traits) or _of_time(node, parts, traits)
    name = name or _of_logic(node, parts) or _of_type(node, parts, traits)
    return Idiom(name, parts) if name else None


def _of_logic(node: exp.Expr, parts: dict[str, exp.Expr]) -> str | None:
    match node:
        case exp.Is(expression=exp.Boolean() as truth):
            return f"is_{'not_' * bool(node.args.get('negate'))}{'true' if truth.this else 'false'}"
        case exp.Filter(this=exp.Count(this=exp.Star())):
            parts["this"] = node.expression.this
            return "countif"
        case exp.Greatest() | exp.Least() if node.args.get("ignore_nulls"):
            parts["values"] = exp.Array(expressions=[value.copy() for value in (node.this, *node.expressions)])
            return f"{node.key}_of_known"
        case exp.Bracket():
            return "subscript"
        case exp.Case() if "this" in parts and not all(isinstance(arm.this, exp.Literal) for arm in node.args["ifs"]):
            return "case_of_what_may_be_null"
        case exp.In() if any(isinstance(value, exp.Null) for value in node.expressions):
            return "in_a_list_with_null"
        case exp.All():
            return "comparison_with_all"
    return None


def _of_type(node: exp.Expr, parts: dict[str, exp.Expr], traits: Set[str]) -> str | None:
    match node:
        case exp.Cast() if node.to.is_type(*exp.DataType.INTEGER_TYPES):
            name = "try_cast_to_integer" if isinstance(node, exp.TryCast) else "cast_to_integer"
            return None if "truncating_cast" in traits else name
        case exp.Cast() if type(node) is exp.Cast and not node.to.expressions and not node.to.is_type("decimal"):
            return f"cast_to_{node.to.this.name.lower()}"
        case exp.Literal() if not node.is_string and (digits := re.fullmatch(r"\d*\.(\d+)", node.name)):
            parts.update(text=exp.Literal.string(node.name), scale=exp.Literal.number(len(digits[1])))
            return "decimal_operand" if isinstance(node.parent, exp.Add | exp.Sub | exp.Mul) else None
        case exp.Literal() if node.is_string and re.fullmatch(r"\d{4}-\d\d-\d\d( [\d:.]+)?", node.name):
            parts["text"] = node
            return "time_as_text" if isinstance(node.parent, _COMPARISONS) else None
        case exp.IntDiv():
            return "whole_division"
        case exp.AtTimeZone():
            return "at_time_zone"
        case exp.Substring() if "length" in parts and not isinstance(parts["length"], exp.Literal):
            return "substring_of_signed_length"
    return None


def _of_text(node: exp.Expr, parts: dict[str, exp.Expr]) -> str | None:
    match node:
        case exp.RegexpLike() | exp.RegexpFullMatch() if parts.keys() - {"this", "expression"}:
            return "regex_with_options"
        case exp.RegexpLike() if node.args.get("full_match"):
            return "regexpfullmatch"
        case exp.RegexpReplace():
            flags = parts["modifiers"].name if "modifiers" in parts else ""
            if flags not in ("", "g") or parts.keys() & {"position", "occurrence"}:
                return "regex_with_options"
            return "replace_first_match" if node.args.get("single_replace") and not flags else "replace_all_matches"
        case exp.Concat() if node.args.get("coalesce") and not isinstance(node, exp.ConcatWs):
            texts = (exp.func("coalesce", exp.cast(part, "text"), exp.Literal.string("")) for part in node.expressions)
            parts["texts"] = reduce(lambda left, right: exp.DPipe(this=left, expression=right), list[exp.Expr](texts))
            return "concat_of_known"
        case exp.Left() | exp.Right() if not isinstance(node.expression, exp.Literal):
            return f"{node.key}_of_signed_length"
        case exp.Trim() if "expression" not in parts:
            return f"trim_{node.text('position').lower() or 'both'}_spaces"
        case exp.SplitPart() if isinstance(index := parts.get("part_index"), exp.Literal) and index.name != "0":
            return "nth_part"
    return None


def _of_number(node: exp.Expr, parts: dict[str, exp.Expr], traits: Set[str]) -> str | None:
    match node:
        case exp.Div() if "integer_division" not in traits:
            return "fractional_division"
        case exp.Log() if "expression" not in parts:
            return "common_logarithm"
        case exp.Cast() if node.to.is_type("decimal") and (sizes := node.to.expressions):
            parts["scale"] = exp.Literal.number(sizes[1].name if len(sizes) > 1 else 0)
            return "try_cast_to_scale" if isinstance(node, exp.TryCast) else "cast_to_scale"
    return None


def _of_time(node: exp.Expr, parts: dict[str, exp.Expr], traits: Set[str]) -> str | None:
    match node:
        case exp.Extract() if node.name.lower() not in _PLAIN_FIELDS:
            parts["this"] = node.expression
            return _FIELDS.get(node.name.lower(), "other_field_of_a_time")
        case exp.DateTrunc() | exp.TimestampTrunc() if node.text("unit").lower() == "week":
            return "start_of_week"
        case exp.DateDiff() if "elapsed_date_diff" not in traits:
            unit = node.text("unit").lower()
            return f"{unit}s_crossed" if unit in _PLAIN_FIELDS else "other_units_crossed"
    return None
