"""Arithmetic, and functions of numbers."""

import re
from collections.abc import Iterator

from sqlglot import exp

from ..marks import is_settled
from .idiom import Idiom, Source, aggregated


def readings(node: exp.Expr, source: Source) -> Iterator[Idiom]:
    match node:
        case exp.Div():
            sides = (node.left, node.right)
            if any(map(_has_bare_sum, sides)) and not any(map(_has_fraction, sides)):
                yield Idiom("division_of_an_uncast_sum")
            yield Idiom("integer_division" if "integer_division" in source.traits else "fractional_division")
        case exp.IntDiv():
            if "truncating_cast" in source.traits:
                yield Idiom("truncated_quotient")
            yield Idiom("whole_division")
        case exp.Anonymous() if node.name.lower() == "format_number":
            if not (len(node.expressions) == 2 and re.fullmatch(r"'0+'", node.expressions[1].sql())):
                yield Idiom("number_format_other_than_zeros")
        case exp.Mod():
            yield Idiom("remainder")
        case exp.Literal() if not node.is_string and isinstance(node.parent, exp.Add | exp.Sub | exp.Mul):
            if digits := re.fullmatch(r"\d*\.(\d+)", node.name):
                yield Idiom(
                    "decimal_operand", text=exp.Literal.string(node.name), scale=exp.Literal.number(len(digits[1]))
                )
        case exp.Log() if not node.expression:
            yield Idiom("common_logarithm")
        case exp.Round() if (places := node.args.get("decimals")) and not (places.is_int and places.to_py() >= 0):
            yield Idiom("rounding_to_tens")
        case exp.Quantile() if type(node) is exp.Quantile and "continuous_percentile" in source.traits:
            yield Idiom("continuous_percentile")
        case exp.Count() if not node.this:
            yield Idiom("count_without_argument")
        case exp.Count() if node.expressions or _are_several(node.this):
            yield Idiom("count_of_several")
        case exp.Ceil() | exp.Floor() if node.args.get("decimals"):
            yield Idiom("rounding_to_a_place")


def _has_bare_sum(operand: exp.Expr) -> bool:
    """PostgreSQL sums a bigint as a decimal and an int as an integer, so only the column's type says how it divides."""
    for node in operand.walk(prune=lambda node: isinstance(node, exp.Cast | exp.Div | exp.Sum)):
        if isinstance(node, exp.Sum) and not _is_small_or_fractional(aggregated(node)):
            return True
    return False


def _is_small_or_fractional(summed: exp.Expr) -> bool:
    if isinstance(summed, exp.Case):
        results = (*(branch.args["true"] for branch in summed.args["ifs"]), summed.args.get("default"))
        return all(_is_small_or_fractional(result) for result in results if result)
    if isinstance(summed, exp.Cast):
        return not summed.is_type("bigint")
    return (summed.is_int and abs(summed.to_py()) < 2**31) or _has_fraction(summed)


def _has_fraction(operand: exp.Expr) -> bool:
    operand = operand.unnest()
    if isinstance(operand, exp.Mul | exp.Add | exp.Sub):
        return _has_fraction(operand.left) or _has_fraction(operand.right)
    if isinstance(operand, exp.Cast):
        return operand.is_type(*exp.DataType.REAL_TYPES)
    return operand.is_number and not operand.is_int


def _are_several(counted: exp.Expr) -> bool:
    """A value with the key that makes it exact is one."""
    return isinstance(counted, exp.Distinct) and len(counted.expressions) > 1 and not is_settled(counted)
