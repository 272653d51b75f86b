"""Translation for a target with the trait `lenient`, which answers where other engines refuse.

It reads 'abc' as 0, adds to a date as if it were the number 20260315, and compares text without case. So what may be
misread is made to err as it runs, and what is named here and not in the target's vocabulary is refused.
"""

import re
from collections.abc import Callable, Set

from sqlglot import exp

from .idioms import Idiom
from .operations import kind_of, recognise_operation

Express = Callable[[Idiom, exp.Expr], exp.Expr]

_BY_TYPE = (exp.Cast, exp.Add, exp.Sub, exp.Interval, exp.Extract, exp.DateTrunc, exp.TimestampTrunc, exp.DateDiff)
_BY_FORM = (exp.Anonymous, exp.TimeToStr, exp.TsOrDsToDate, exp.Date, exp.Join, exp.Rollup, exp.Cube, exp.GroupingSets)
_FOREIGN = (exp.Struct, exp.Lateral, exp.BitwiseNot, exp.BitwiseRightShift, exp.AtTimeZone, exp.Bracket)
_COMPARISONS = (exp.Predicate, exp.Nullif)
_NUMBERS = ("integer", "decimal", "float", "number")
_PLAIN_TIME = re.compile(r"\d{4}-\d\d-\d\d([ T][\d:.]+)?")


def recognise_leniency(node: exp.Expr, traits: Set[str], express: Express) -> Idiom | None:
    """May also change the node's operands. `traits` are those of the dialect that the query is written in."""

    def wrap(name: str, operand: exp.Expr) -> None:
        operand.replace(express(Idiom(name, {"this": operand}), operand))

    match node:
        case exp.Cast() if not isinstance(node, exp.TryCast) and (guard := _guard_of(node)):
            wrap(guard, node.this)
        case exp.Avg():
            wrap("averaged", node.this.expressions[0] if isinstance(node.this, exp.Distinct) else node.this)
        case exp.Greatest() | exp.Least() if node.args.get("ignore_nulls") and node.expressions:
            values = [node.this, *node.expressions]
            known = [exp.func("coalesce", value, *values[:i], *values[i + 1 :]) for i, value in enumerate(values)]
            return Idiom("as_it_is", {"this": type(node)(this=known[0], expressions=known[1:], ignore_nulls=False)})
        case exp.Filter():
            return _filtered(node)
    if name := _foreign(node):
        return Idiom(name, {})
    idiom = recognise_operation(node, traits) if isinstance(node, _BY_TYPE + _BY_FORM) else None
    if isinstance(node, exp.Add | exp.Sub) and (not idiom or idiom.name.endswith("_of_unknown_type")):
        for operand in (node.left, node.right):
            if not kind_of(operand):
                wrap("checked_addend", operand)
        return None
    if idiom and isinstance(node, exp.Cast) and "scale" in idiom.parts:
        digits = node.to.expressions[0].name if node.to.expressions else 38
        idiom.parts["to"] = exp.DataType.build(f"decimal({digits}, {idiom.parts['scale'].name})")
    return idiom


def _guard_of(cast: exp.Cast) -> str | None:
    value, wanted = cast.this, kind_of(cast)
    if isinstance(value, exp.Null | exp.Boolean):
        return None
    if wanted in _NUMBERS:
        return None if kind_of(value) in _NUMBERS else "checked_number"
    is_time = kind_of(value) in ("date", "timestamp") or (value.is_string and _PLAIN_TIME.fullmatch(value.name))
    return "checked_time" if wanted in ("date", "timestamp") and not is_time else None


def _filtered(node: exp.Filter) -> Idiom:
    call = node.this.copy()
    if not isinstance(call, exp.Count | exp.Sum | exp.Avg | exp.Min | exp.Max):
        return Idiom("filtered_aggregate", {})
    value = call.this.expressions[0] if isinstance(call.this, exp.Distinct) else call.this
    value.replace(exp.case().when(node.expression.this, exp.Literal.number(1) if value.is_star else value))
    return Idiom("as_it_is", {"this": call})


def _foreign(node: exp.Expr) -> str | None:
    match node:
        case exp.Join() if node.side == "FULL":
            return "full_join"
        case exp.Subquery() if node.alias_column_names:
            return "column_names_after_an_alias"
        case exp.Offset() if node.parent and not node.parent.args.get("limit"):
            return "offset_without_limit"
        case exp.Trim() if node.expression and not (node.expression.is_string and len(node.expression.name) == 1):
            return "trim_of_several_characters"
        case exp.RegexpReplace() if not re.fullmatch(r"'[^\\$]*'", node.args.get("replacement", exp.null()).sql()):
            return "computed_replacement"
    return f"{node.key}_clause" if isinstance(node, _FOREIGN) else None


def compare_texts_exactly(tree: exp.Expr, express: Express) -> None:
    """A text that is written out brings its own collation to a comparison. Two columns keep theirs."""
    for text in [literal for literal in tree.find_all(exp.Literal) if literal.is_string]:
        operand: exp.Expr = text
        while isinstance(operand.parent, exp.Paren | exp.Replace | exp.Lower | exp.Upper) and operand.arg_key == "this":
            operand = operand.parent
        if (isinstance(operand.parent, _COMPARISONS) or _labels_a_branch(operand)) and not _PLAIN_TIME.fullmatch(
            text.name
        ):
            text.replace(express(Idiom("compared_text", {"this": text}), text))


def _labels_a_branch(value: exp.Expr) -> bool:
    """Whether it follows WHEN in `CASE <subject> WHEN ...`."""
    branch = value.parent
    return bool(branch and branch.arg_key == "ifs" and value.arg_key == "this" and branch.parent and branch.parent.this)
