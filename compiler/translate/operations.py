"""Idioms by the types that they work on, for a target that has few types: its dates are texts, and no cast fails.

Such a target has the trait `few_types`. What is named here and not in its vocabulary is refused.
"""

import re
from collections.abc import Set
from functools import reduce

from sqlglot import exp

from .idioms import Idiom

_KIND = "sqlassay_kind"
_TYPES = {
    "integer": exp.DataType.INTEGER_TYPES,
    "decimal": {exp.DType.DECIMAL},
    "float": exp.DataType.FLOAT_TYPES,
    "text": exp.DataType.TEXT_TYPES,
    "boolean": {exp.DType.BOOLEAN},
    "date": {exp.DType.DATE},
    "timestamp": {exp.DType.DATETIME, exp.DType.TIMESTAMP, exp.DType.TIMESTAMPNTZ, exp.DType.TIMESTAMPTZ},
}
_TIMES = ("date", "timestamp")
_NUMBERS = ("integer", "decimal", "float", "number")
_UNITS = {"week": (604_800, "seconds"), "day": (86_400, "seconds"), "hour": (3600, "seconds")}
_UNITS |= {"minute": (60, "seconds"), "second": (1, "seconds")}
_UNITS |= {"year": (12, "months"), "quarter": (3, "months"), "month": (1, "months")}
_COMPARISONS = (exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.NullSafeEQ, exp.NullSafeNEQ)
_CLAUSES = (exp.Any, exp.All, exp.AtTimeZone, exp.BitwiseXor, exp.Bracket, exp.Lateral)
_GROUPINGS = (exp.Rollup, exp.Cube, exp.GroupingSets)


def kind_of(node: exp.Expr) -> str | None:
    """The family of an expression's type, where its text shows it."""
    node = node.unnest() if isinstance(node, exp.Paren) and _KIND not in node.meta else node
    match node:
        case _ if _KIND in node.meta:
            return str(node.meta[_KIND])
        case exp.Cast():
            return next((kind for kind, types in _TYPES.items() if node.to.this in types), None)
        case exp.CurrentDate() | exp.TsOrDsToDate() | exp.TsOrDsAdd() | exp.Date():
            return "date"
        case exp.CurrentTimestamp() | exp.DateTrunc() | exp.TimestampTrunc():
            return "timestamp"
        case exp.Anonymous() if node.name.lower() == "now":
            return "timestamp"
        case exp.Add() | exp.Sub():
            if isinstance(node.left, exp.Interval) or isinstance(node.right, exp.Interval):
                return "timestamp"
            return "date" if [kind_of(node.left), kind_of(node.right)].count("date") == 1 else "number"
        case exp.Mul() | exp.Div() | exp.Mod() | exp.Neg() | exp.Count() | exp.Sum() | exp.Avg() | exp.Length():
            return "number"
    return "number" if node.is_number else None


def with_kind(replacement: exp.Expr, kind: str | None) -> exp.Expr:
    """Lets what stands in for an expression show the same kind."""
    if kind:
        replacement.meta[_KIND] = kind
    return replacement


def recognise_operation(node: exp.Expr, traits: Set[str]) -> Idiom | None:
    """`traits` are those of the dialect that the query is written in."""
    parts = {key: value for key, value in node.args.items() if isinstance(value, exp.Expr)}
    name: str | None = None
    match node:
        case exp.Cast():
            name = _cast(node, parts, traits)
        case exp.Add() | exp.Sub():
            name = _sum(node, parts)
        case exp.Interval() if not isinstance(node.parent, exp.Add | exp.Sub):
            name = "interval_as_a_value"
        case exp.Mod():
            name = "remainder"
        case exp.IntDiv():
            name = "truncated_quotient" if "truncating_cast" in traits else "typed_quotient"
        case exp.Like() if not isinstance(node.parent, exp.Escape):
            name = _like(node, "\\" if "backslash_escapes_like" in traits else "", parts)
        case exp.Escape() if isinstance(node.this, exp.Like):
            parts = {"this": node.this.this}
            name = _like(node.this, node.expression.name, parts)
        case exp.ILike() if not (node.expression.is_string and node.expression.name.isascii()):
            name = "ilike_beyond_ascii"
        case exp.Concat() if node.expressions and not isinstance(node, exp.ConcatWs):
            name, parts = "concatenation", {"all": _chain(node.expressions, bool(node.args.get("coalesce")))}
        case exp.ConcatWs() if len(node.expressions) > 1 and node.args.get("coalesce"):
            separator, *items = node.expressions
            prefixed = [_chain([separator, item], False) for item in items]
            name, parts = "separated_concatenation", {"all": _chain(prefixed, True), "separator": separator}
        case exp.DPipe() if any(_is_arithmetic(part) for part in parts.values()):
            name = "concatenation_of_a_sum"
        case exp.Extract() if not node.name.lower().startswith("second"):
            name = f"{_unit(node.this)}_of_a_time"
        case exp.Anonymous() if node.name.lower() == "date_part" and len(node.expressions) == 2:
            unit, parts["expression"] = _unit(node.expressions[0]), node.expressions[1]
            name = None if unit == "second" else f"{unit}_of_a_time"
        case exp.TsOrDsToDate() | exp.Date() if len(parts) > 1:
            name = "date_with_a_format_or_zone"
        case exp.Order() if isinstance(node.parent, exp.AggFunc):
            name = "ordered_aggregate"
        case exp.Join() if node.method not in ("", "NATURAL"):
            name = f"{node.method.lower()}_join"
        case exp.DateTrunc() | exp.TimestampTrunc() if "unit" in parts:
            name = f"start_of_the_{_unit(parts['unit'])}"
        case exp.DateDiff() if "elapsed_date_diff" not in traits and "unit" in parts:
            name = f"{_unit(parts['unit'])}_boundaries_between"
        case exp.TimeToStr() if not re.fullmatch(r"(%[YmdHMSj](strict)?|[^%a-zA-Z])+", node.text("format")):
            name = "uncommon_time_format"
        case exp.Round() if "decimals" in parts and not (parts["decimals"].is_int and parts["decimals"].to_py() >= 0):
            name = "rounding_to_tens"
        case _ if isinstance(node, _CLAUSES + _GROUPINGS):
            name = f"{node.key}_clause"
    return Idiom(name, parts) if name else None


def compared_times(node: exp.Expr) -> list[exp.Expr]:
    """The operands of a comparison, if one of them is plainly a time."""
    if isinstance(node, exp.Between):
        operands = [node.this, node.args["low"], node.args["high"]]
    elif isinstance(node, exp.In) and node.expressions:
        operands = [node.this, *node.expressions]
    else:
        operands = [node.left, node.right] if isinstance(node, _COMPARISONS) else []
    return operands if any(kind_of(operand) in _TIMES for operand in operands) else []


def _unit(word: exp.Expr) -> str:
    return word.name.lower().removesuffix("s")


def _is_arithmetic(node: exp.Expr) -> bool:
    return isinstance(node, exp.Binary) and not isinstance(node, exp.DPipe | exp.Func | exp.Dot)


def _cast(cast: exp.Cast, parts: dict[str, exp.Expr], traits: Set[str]) -> str | None:
    kind, value, sizes = kind_of(cast), cast.this, [size.this for size in cast.to.expressions]
    del parts["to"]
    if kind in _TIMES and value.is_string and re.fullmatch(r"\d{4}-\d\d-(0[1-9]|1\d|2[0-8])", value.name):
        return f"day_as_{kind}"
    if kind == "text" or isinstance(value, exp.Null):
        return "cast_of_null" if isinstance(value, exp.Null) else None
    if kind == "decimal":
        if not sizes and "unbounded_decimal" in traits:
            kind = "float"
        parts["scale"] = sizes[1] if sizes[1:] else exp.Literal.number(0 if sizes or "whole_decimal" in traits else 3)
    elif kind == "integer" and "truncating_cast" in traits:
        kind = "truncated_integer"
    return f"{'try_' * isinstance(cast, exp.TryCast)}cast_to_{kind or 'another_type'}"


def _sum(node: exp.Add | exp.Sub, parts: dict[str, exp.Expr]) -> str | None:
    left, right = node.left, node.right
    if isinstance(node, exp.Add) and (isinstance(left, exp.Interval) or left.is_number or kind_of(right) == "date"):
        left, right = right, left
    kinds, sign = (kind_of(left), kind_of(right)), -1 if isinstance(node, exp.Sub) else 1
    if isinstance(right, exp.Interval):
        amount = right.this
        if _unit(right.unit or amount) not in _UNITS or (amount.is_string and not re.fullmatch(r"-?\d+", amount.name)):
            return "interval_as_a_value"
        factor, unit = _UNITS[_unit(right.unit or amount)]
        if isinstance(amount, exp.Literal) and amount.name.lstrip("-").isdigit():
            parts.update(this=left, amount=exp.Literal.number(int(amount.name) * factor * sign))
        else:
            parts.update(this=left, amount=exp.paren(amount) * (factor * sign))
        return f"{unit}_later"
    if kinds[0] == "date" and kinds[1] in _NUMBERS:
        parts.update(this=left, amount=right if sign > 0 else exp.Neg(this=exp.paren(right)))
        return "days_later"
    if kinds == ("date", "date") and sign < 0:
        return "dates_between"
    if kinds[0] in _TIMES or kinds[1] in _TIMES:
        return "arithmetic_on_a_time"
    parts.update(this=left, expression=right)
    return None if kinds[0] in _NUMBERS else f"{'sum' if sign > 0 else 'difference'}_of_unknown_type"


def _chain(items: list[exp.Expr], skips_nulls: bool) -> exp.Expr:
    def operand(item: exp.Expr) -> exp.Expr:
        if skips_nulls and not isinstance(item, exp.Literal):
            return exp.Coalesce(this=item.copy(), expressions=[exp.Literal.string("")])
        return exp.paren(item) if isinstance(item, exp.Binary | exp.Predicate | exp.Not) else item.copy()

    operands = [*map(operand, items), *[exp.Literal.string("")] * (len(items) == 1)]
    return reduce(lambda left, right: exp.DPipe(this=left, expression=right), operands)


def _like(like: exp.Like, escape: str, parts: dict[str, exp.Expr]) -> str:
    """As a pattern of `*` and `?`, which tells letter cases apart on every engine that has it."""
    negation = "not_" if like.args.get("negate") else ""
    if not like.expression.is_string:
        return "like_with_a_computed_escape" if escape else f"{negation}like_a_computed_pattern"

    def respell(found: re.Match[str]) -> str:
        character = found[0][-1]
        return {"%": "*", "_": "?"}.get(found[0]) or (f"[{character}]" if character in "*?[" else character)

    escaped = f"{re.escape(escape)}.|" if escape else ""
    parts["glob"] = exp.Literal.string(re.sub(rf"(?s){escaped}[%_*?[]", respell, like.expression.name))
    return f"{negation}like_as_glob"
