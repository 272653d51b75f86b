"""What makes a value offend: a plain comparison where its column's type is declared, else one for any type."""

from functools import lru_cache
from typing import Literal, assert_never

from ..column_types import Kind
from ..formats import FORMATS
from ..model import AcceptedValues, Length, Pattern, Range, RejectedValues, ValueRule
from .forms import (
    AnyTypeList,
    AnyTypeNumberRange,
    AnyTypeTimeRange,
    Beyond,
    Column,
    InList,
    Mismatch,
    OrNotFinite,
    ValuePredicate,
    WrongLength,
)
from .values import Constant, Moment, Number, Text, Values

NUMBERS: tuple[Kind, ...] = ("integer", "decimal", "float")
TIMES: tuple[Kind, ...] = ("date", "timestamp", "timestamptz")


class UnreadableError(Exception):
    """A listed value or a bound is no value of the column's declared type."""


@lru_cache(maxsize=4096)
def value_predicate(rule: ValueRule, column: Column) -> ValuePredicate:
    match rule:
        case AcceptedValues():
            return _listed(column, Values(rule.values), "NOT IN", rule.numeric)
        case RejectedValues():
            return _listed(column, Values(rule.values), "IN", rule.numeric)
        case Range(numeric=True):
            return _number_range(column, *(Number(bound) if bound else None for bound in (rule.min, rule.max)))
        case Range():
            return _time_range(column, *(Moment(bound) if bound else None for bound in (rule.min, rule.max)))
        case Length():
            return WrongLength(column, rule.min, rule.max)
        case Pattern():
            return Mismatch(column, rule.regex, FORMATS[rule.format] if rule.format else None)
        case _:
            assert_never(rule)


def _listed(column: Column, values: Values, operator: Literal["IN", "NOT IN"], numeric: bool) -> ValuePredicate:
    constants: tuple[Constant, ...] | None = None
    if column.kind in NUMBERS:
        if values.numbers is None:
            raise UnreadableError("a listed value is no number")
        if _compare_plainly(column, *values.numbers):
            return OrNotFinite(column, InList(column, values.numbers, operator))
    elif column.kind == "boolean":
        if not (constants := values.truths):
            raise UnreadableError("a listed value is neither true nor false")
    elif column.kind in TIMES:
        constants = values.moments
    elif column.kind == "text" and not numeric and not values.unpadded:
        constants = tuple(map(Text, values.texts))
    return InList(column, constants, operator) if constants else AnyTypeList(column, values, operator, numeric)


def _number_range(column: Column, low: Number | None, high: Number | None) -> ValuePredicate:
    if column.kind not in (None, "text", "enum", "money", *NUMBERS):
        raise UnreadableError("its bounds are numbers")
    if column.kind in NUMBERS and _compare_plainly(column, *filter(None, (low, high))):
        return OrNotFinite(column, Beyond(column, low, high))
    return AnyTypeNumberRange(column, low, high)


def _time_range(column: Column, low: Moment | None, high: Moment | None) -> ValuePredicate:
    if column.kind not in (None, "text", "enum", *TIMES):
        raise UnreadableError("its bounds are times")
    return Beyond(column, low, high) if column.kind in TIMES else AnyTypeTimeRange(column, low, high)


def _compare_plainly(column: Column, *numbers: Number) -> bool:
    """A float is the decimal that it prints as, and engines read a long literal or an exponent as a float."""
    return all(number.is_float if column.kind == "float" else number.is_short for number in numbers)
