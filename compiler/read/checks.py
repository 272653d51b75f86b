"""A `checks:` list, which is the same in table files, sidecars and jobs."""

from collections.abc import Hashable

from ..faults import Code, Faults, Place, refusal
from ..model import AcceptedValues, Check, CustomSql, Freshness, NotNull, RowCount, Rule, Unique
from ..names import Name
from ..sql.query import parse_query
from ..sql.text import SqlText
from .yaml_tree import Node

MAX_AGE_DAYS = 365_000

# What makes a check identical to another, and where that was first declared.
Declared = dict[Hashable, Place]


def read_checks(checks: Node, dialect: str, faults: Faults, declared: Declared | None = None) -> tuple[Check, ...]:
    """Read one list. `declared` holds the owner's checks from other lists, and gains these."""
    declared = {} if declared is None else declared
    found = []
    for item in checks.each():
        if not item.sound:
            continue
        with faults.collecting():
            check = _read_check(*item.entries()[0], dialect)
            identity = check.label if isinstance(check.rule, CustomSql) else (check.label, check.rule)
            if first := declared.get(identity):
                message = f"the check '{check.label}' is identical to the one at {first}"
                raise refusal(Code.CHECK, check.place, message, "Remove one, or give them different names.")
            declared[identity] = check.place
            found.append(check)
    return tuple(found)


def _read_check(key: Node, options: Node, dialect: str) -> Check:
    listed = options if isinstance(options.data, list) else options.get("columns") or options.section("column")
    columns = tuple(Name.parse(node.text) for node in listed.each())
    return Check(
        _read_rule(key.text, columns, options, dialect),
        label=options.text_of("name") or "_".join([key.text, *(column.text for column in columns)]),
        place=key.place,
        sample_values=options.data_of("sample_values"),
        description=options.text_of("description"),
        tags=options.texts("tags"),
    )


def _read_rule(kind: str, columns: tuple[Name, ...], options: Node, dialect: str) -> Rule:
    match kind:
        case "not_null":
            return NotNull(columns)
        case "unique":
            return Unique(columns)
        case "row_count":
            return RowCount(*read_bounds(options, "min", "max", Code.CHECK))
        case "freshness":
            return _read_freshness(columns[0], options.fields["max_age"])
        case "accepted_values":
            values = options.fields["values"].items
            numeric = all(type(value.data) in (int, float) for value in values)
            return AcceptedValues((columns[0],), tuple(value.text for value in values), numeric)
        case _:
            sql = options.fields["sql"]
            return CustomSql(parse_query(SqlText.in_yaml(sql.text, sql.place), dialect))


def read_bounds(options: Node, low_key: str, high_key: str, code: Code) -> tuple[int | None, int | None]:
    low, high = (None if (bound := options.data_of(key)) is None else int(bound) for key in (low_key, high_key))
    if low is not None and high is not None and low > high:
        message = f"'{low_key}' ({low}) is above '{high_key}' ({high}), so no row count can pass"
        raise refusal(code, options.keys[low_key].place, message, "Swap them, or correct one.")
    return low, high


def _read_freshness(column: Name, max_age: Node) -> Freshness:
    rule = Freshness((column,), max_age.text)
    if not 0 < rule.milliseconds <= MAX_AGE_DAYS * 86_400_000:
        message = f"'max_age' must be above zero and at most {MAX_AGE_DAYS}d"
        raise refusal(Code.CHECK, max_age.place, message, "Write a duration such as 24h.")
    return rule
