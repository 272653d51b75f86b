"""The options of `metric`, `anomaly` and `matches`."""

from decimal import Decimal

from ..faults import Code, refusal
from ..measure_rules import Anomaly, Matches, Metric
from ..names import Name, Table
from ..plan.measured import FIGURES
from ..sql.query import Query
from .yaml_tree import Node

# An aggregate is compared as a double, which tells apart all numbers of so many digits.
MAX_DIGITS = 15


def read_metric(aggregate: Query, options: Node) -> Metric:
    low, high = (_number(node) if (node := options.get(key)) else None for key in ("min", "max"))
    groups = tuple(dict.fromkeys(_names(options, "group_by")))
    if low and high and Decimal(low) > Decimal(high):
        message = f"'min' ({low}) is above 'max' ({high}), so nothing can pass"
        raise refusal(Code.CHECK, options.keys["min"].place, message, "Swap them, or correct one.")
    if groups and "max_change" in options.keys:
        message = "the history keeps one value for a check, and 'group_by' gives many"
        raise refusal(Code.CHECK, options.keys["max_change"].place, message, "Write a metric with 'where' for each.")
    if taken := next((group for group in groups if group.text.lower() in FIGURES), None):
        message = f"a metric's query has a column '{taken.text}' of its own"
        raise refusal(Code.CHECK, options.keys["group_by"].place, message, "Give yours another name with 'derive'.")
    for key in (key for key in ("warn_above", "fail_above") if key in options.keys):
        if not groups:
            message = f"'{key}' counts groups, and without 'group_by' there is one value"
            raise refusal(Code.CHECK, options.keys[key].place, message, "Widen the bounds, or use 'severity: warn'.")
        if options.fields[key].text.endswith("%"):
            message = "a percentage is of rows, and this check counts groups"
            raise refusal(Code.CHECK, options.fields[key].place, message, "Give a count.")
    return Metric(aggregate, low, high, read_amount(options.get("max_change")), groups)


def read_anomaly(aggregate: Query, options: Node) -> Anomaly:
    time = Name.parse(options.fields["time"].text)
    return Anomaly(aggregate, (time,), options.data_of("per", "day"), options.data_of("sensitivity", "medium"))


def read_matches(columns: tuple[Name, ...], options: Node) -> Matches:
    keys = _names(options, "keys")
    to_keys, to_columns = _paired(keys, "to_keys", options), _paired(columns, "to_columns", options)
    if len({key.text.lower() for key in keys}) < len(keys):
        raise refusal(Code.CHECK, options.keys["keys"].place, "a column is in the key twice", "Remove one.")
    if "tolerance" in options.keys and not columns:
        message = "'tolerance' is for 'columns', and there are none"
        raise refusal(Code.CHECK, options.keys["tolerance"].place, message, "List some, or remove it.")
    tolerance = read_tolerance(options)
    return Matches(Table.parse(options.fields["to"].text), keys, to_keys, columns, to_columns, tolerance)


def _paired(own: tuple[Name, ...], key: str, options: Node) -> tuple[Name, ...]:
    others = _names(options, key) or own
    if len(others) != len(own):
        message = f"'{key.removeprefix('to_')}' has {len(own)} columns and '{key}' has {len(others)}"
        raise refusal(Code.CHECK, options.keys[key].place, message, "List as many, in the same order.")
    return others


def _names(options: Node, key: str) -> tuple[Name, ...]:
    return tuple(map(Name.parse, options.texts(key)))


def read_tolerance(options: Node) -> str | None:
    amount = read_amount(options.get("tolerance"))
    return None if amount in ("0", "0%") else amount


def read_amount(node: Node | None) -> str | None:
    """A plain decimal, perhaps with `%`."""
    return _number(node) + "%" * node.text.endswith("%") if node else None


def _number(node: Node) -> str:
    try:
        number = Decimal(node.text.rstrip("% "))
    except ArithmeticError:
        number = Decimal("NaN")
    digits = "".join(map(str, number.as_tuple().digits)).strip("0")
    if not number.is_finite() or len(digits) > MAX_DIGITS or (number and not -15 <= number.adjusted() < 18):
        message = f"this must be 0, or a number from 1e-15 to below 1e18 in size with at most {MAX_DIGITS} digits"
        raise refusal(Code.CHECK, node.place, message, "Round it, or scale the aggregate.")
    return f"{number.normalize():f}" if number else "0"
