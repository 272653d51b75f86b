"""Dates, timestamps and intervals."""

import re
from collections.abc import Iterator

from sqlglot import exp

from ..kinds import NUMBERS, TIMES, kind_of
from .idiom import Idiom, Source

_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_PLAIN_UNITS = ("year", "quarter", "month", "day", "hour", "minute", "second")
# The function that gives each field of a time.
_FIELDS = {"day": "dayofmonth", "doy": "dayofyear", "week": "weekofyear", "isodow": "dayofweekiso"}
_FIELDS |= {name: name for name in ("year", "quarter", "month", "hour", "minute", "dayofyear")}
# No field follows itself, which is how DDD comes out.
_KNOWN_FORMAT = re.compile(r"(%f_three|%-?([YymdjHIMSfpaAbB])(?!%-?\2)(T(?=%H))?|[-/.,:_ ])+")
_ORDERINGS = (exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE, exp.Between)


def readings(node: exp.Expr, source: Source) -> Iterator[Idiom]:
    match node:
        case exp.Add() | exp.Sub() if idiom := arithmetic(node, source):
            if "dates_stay_dates" in source.traits and is_calendar_interval(node.right):
                yield Idiom("calendar_shift", sum=node)
            yield idiom
        case exp.Interval() if not isinstance(node.parent, exp.Add | exp.Sub):
            yield Idiom("interval_as_a_value")
        case exp.Extract():
            yield from _field(node.name, node.expression, source)
        case exp.Anonymous() if node.name.lower() in ("date_part", "datepart") and len(node.expressions) == 2:
            field, time = node.expressions
            if _unit(field.name) != "second":
                if _unit(field.name) not in _FIELDS:
                    yield Idiom("date_part_of_another_field")
                yield Idiom("date_part", field=field, this=time)
            yield from _field(field.name if field.is_string else "", time, source)
        case exp.DateTrunc() | exp.TimestampTrunc():
            yield Idiom(f"start_of_the_{_unit(node.text('unit'))}")
        case exp.DateDiff() | exp.TimestampDiff() if "elapsed_date_diff" in source.traits:
            yield _elapsed(node, source)
        case exp.DateDiff():
            unit = _unit(node.text("unit"))
            yield Idiom(f"{unit}s_crossed" if unit in _PLAIN_UNITS else "other_units_crossed")
        case exp.StrToUnix() if _plain(node.text("format")) == "%Y-%m-%d %H:%M:%S":
            yield Idiom("seconds_since_1970")
        case exp.TimeToStr() | exp.UnixToStr() | exp.StrToTime() | exp.StrToDate() | exp.StrToUnix():
            yield from (Idiom(name, call=node) for name in _format(node))
        case exp.TsOrDsToDate() | exp.Date() if sum(isinstance(value, exp.Expr) for value in node.args.values()) > 1:
            yield Idiom("date_with_a_format_or_zone")
            yield from map(Idiom, _format(node))
        case exp.AtTimeZone() | exp.FromTimeZone():
            yield Idiom("at_time_zone")
        case exp.Literal() if node.is_string and isinstance(node.parent, _ORDERINGS):
            if re.fullmatch(r"\d{4}-\d\d-\d\d( [\d:.]+)?", node.name):
                yield Idiom("time_as_text", text=node)


def _unit(word: str) -> str:
    return word.lower().removesuffix("s")


def is_calendar_interval(node: exp.Expr) -> bool:
    return isinstance(node, exp.Interval) and _unit(node.text("unit")) in ("day", "week", *_MONTHS)


def _plain(time_format: str) -> str:
    return time_format.replace("strict", "")


def _format(call: exp.Expr) -> Iterator[str]:
    """sqlglot has turned the format into strftime's, and left in it whatever it could not."""
    written = call.args.get("format")
    time_format = _plain(written.name) if written and written.is_string else ""
    if not _KNOWN_FORMAT.fullmatch(time_format):
        yield "unknown_time_format"
    if "%f_three" in time_format:
        yield "milliseconds_in_a_time_format"
    if "%y" in time_format and not isinstance(call, exp.TimeToStr | exp.UnixToStr):
        yield "year_of_two_digits"
    if "T" in time_format or "%p" in time_format:
        yield "letters_in_a_time_format"
    if not re.fullmatch(r"(%[YmdHMSj]|[^%a-zA-Z])+", time_format):
        yield "uncommon_time_format"


def _field(written: str, time: exp.Expr, source: Source) -> Iterator[Idiom]:
    unit = _unit(written)
    if unit == "second":
        yield Idiom("whole_seconds" if "whole_seconds" in source.traits else "fractional_seconds", expression=time)
    elif unit in _FIELDS:
        yield Idiom(_FIELDS[unit], this=time)
    if unit != "second" and written.lower() not in _FIELDS:
        yield Idiom("other_field_of_a_time")


def _elapsed(node: exp.Expr, source: Source) -> Idiom:
    """`datediff(end, start)` counts dates and `datediff(day, start, end)` whole days, but they parse alike."""
    unit = node.text("unit").lower()
    names_unit = re.compile(rf"(?i)\s*\(\s*{re.escape(unit)}\s*,").match(source.text, node.meta.get("end", 0) + 1)
    if isinstance(node, exp.DateDiff) and unit == "day" and not names_unit:
        return Idiom("dates_between")
    if unit not in _SECONDS:
        return Idiom("whole_months_between" if unit == "month" else "whole_calendar_units_between")
    return Idiom("whole_units_between", seconds=exp.Literal.number(_SECONDS[unit]))


def arithmetic(node: exp.Add | exp.Sub, source: Source) -> Idiom | None:
    """None unless one side is plainly a time or an interval."""
    left, right = node.left, node.right
    if isinstance(node, exp.Add) and (isinstance(left, exp.Interval) or kind_of(right) == "date"):
        left, right = right, left
    kinds, sign = (kind_of(left), kind_of(right)), -1 if isinstance(node, exp.Sub) else 1
    if isinstance(right, exp.Interval):
        return _shifted(left, right, sign)
    if kinds[0] == "date" and kinds[1] in NUMBERS:
        return Idiom("days_later", this=left, amount=right if sign > 0 else exp.Neg(this=exp.paren(right)))
    if kinds == ("date", "date") and sign < 0:
        return Idiom("interval_between_dates" if "dates_differ_by_an_interval" in source.traits else "dates_between")
    return Idiom("arithmetic_on_a_time") if kinds[0] in TIMES or kinds[1] in TIMES else None


def _shifted(time: exp.Expr, interval: exp.Interval, sign: int) -> Idiom:
    amount, unit = interval.this, _unit(interval.text("unit"))
    factor = _SECONDS.get(unit) or _MONTHS.get(unit)
    is_whole = isinstance(amount, exp.Literal) and bool(re.fullmatch(r"-?\d+", amount.name))
    if not factor or (amount.is_string and not is_whole):
        return Idiom("interval_as_a_value")
    total = exp.Literal.number(int(amount.name) * factor * sign) if is_whole else exp.paren(amount) * (factor * sign)
    return Idiom("seconds_later" if unit in _SECONDS else "months_later", this=time, amount=total)
