"""Questions that several of dbt's tests ask. Each becomes one of our types where that means the same, else SQL."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from ..drafts import DraftCheck
from ..type_names import usual_kind
from .adapters import adapter_for
from .outcome import NotConvertibleError
from .scope import Scope, between, items, max_age, nested, number, query
from .sql import Column, between_quotes, literal, pasted, string_value

# Quoted, these still compare as numbers, truth values or times if the column is one.
_CONVERTIBLE = re.compile(r"[-+.\d][-+.:\d eETZ]*|True|False|TRUE|FALSE")


def not_null(scope: Scope, column: Column) -> DraftCheck:
    return scope.check("not_null", columns=[column.name]) if column.name else scope.true(f"{column} IS NOT NULL")


def unique(scope: Scope, columns: Sequence[Column], skips_nulls: bool) -> DraftCheck:
    names = [column.name for column in columns if column.name]
    if len(names) == len(columns) and scope.compares_exactly(*columns):
        return scope.check("unique", columns=names, nulls="distinct" if skips_nulls else None)
    for column in columns if skips_nulls else ():
        scope = scope.narrowed(f"{column} IS NOT NULL")
    return query(scope.select("count(*) AS n_rows", columns, "count(*) > 1"))


def references(scope: Scope, column: Column, parent: Scope, field: Column) -> DraftCheck:
    is_exact = scope.compares_exactly(column) and parent.compares_exactly(field)
    is_converted = adapter_for(scope.dialect).converts_text and _may_be_converted(
        scope.known(column).type, parent.known(field).type
    )
    if not column.name or not field.name or not is_exact or is_converted:
        return orphans(scope.narrowed(f"{column} IS NOT NULL"), column, parent, field)
    to_columns = None if field.name == column.name else [field.name]
    to = str(parent.relation.table)
    return scope.check("references", columns=[column.name], to=to, to_columns=to_columns, to_where=parent.where)


def _may_be_converted(one: str, other: str) -> bool:
    """Whether dbt may be comparing text with another type: it then finds '01' among the numbers, and we would not."""
    kinds = usual_kind(one), usual_kind(other)
    return not all(kinds) or (kinds[0] in ("text", "enum")) != (kinds[1] in ("text", "enum"))


def orphans(scope: Scope, column: Column, parent: Scope, field: Column) -> DraftCheck:
    return query(
        f"SELECT child.child_key\nFROM {nested(scope.select(f'{column} AS child_key'))} AS child\n"
        f"LEFT JOIN {nested(parent.select(f'{field} AS parent_key'))} AS parent"
        " ON parent.parent_key = child.child_key\nWHERE parent.parent_key IS NULL"
    )


class ValueList:
    def __init__(self, scope: Scope, values: Any, quote: Any) -> None:
        # dbt makes the text 'None' of a null, which nobody means.
        given = items([value for value in items(values) if value is not None])
        self.items = [literal(between_quotes(v, scope.dialect), scope.dialect) if quote else pasted(v) for v in given]
        self.sql = f"({', '.join(self.items)})"

    def as_ours(self, scope: Scope, column: Column) -> Sequence[str | Decimal] | None:
        """None unless a list of ours compares in the same way."""
        type_name = scope.known(column).type
        kind = usual_kind(type_name)
        if type_name and kind in ("enum", None) and adapter_for(scope.dialect).converts_text:
            return None  # dbt may list what is no label of an enum, and we would err
        texts = [text for item in self.items if (text := string_value(item, scope.dialect)) is not None]
        numbers = [amount for item in texts or self.items if (amount := number(item)) is not None]
        if len(numbers) == len(self.items) and (not texts or kind in ("integer", "decimal", "float")):
            return numbers
        is_text = kind == "text" or not all(map(_CONVERTIBLE.fullmatch, texts))
        return texts if len(texts) == len(self.items) and is_text else None


def listed(scope: Scope, column: Column, values: ValueList, accepted: bool, counts_values: bool) -> DraftCheck:
    """NULL passes."""
    if counts_values and scope.thresholds.count:
        offends = f"{column} {'NOT IN' if accepted else 'IN'} {values.sql}"
        return query(scope.narrowed(offends).select("count(*) AS n_rows", [column]))
    if column.name and scope.compares_exactly(column) and (ours := values.as_ours(scope, column)):
        return scope.check("accepted_values" if accepted else "rejected_values", column=column.name, values=ours)
    return scope.not_false(f"{column} {'IN' if accepted else 'NOT IN'} {values.sql}")


def in_range(scope: Scope, column: Column, low: Any, high: Any, strictly: Any) -> DraftCheck:
    condition = between(low, high, strictly)
    if column.name and not strictly and all(bound is None or number(bound) is not None for bound in (low, high)):
        return scope.check("range", column=column.name, min=number(low), max=number(high))
    return scope.not_false(condition(column.sql))


def fresh(scope: Scope, column: Column, datepart: Any, interval: Any) -> DraftCheck:
    """For times that are not meant to lie ahead. `freshness` ignores those that do."""
    if column.name and (age := max_age(datepart, interval)):
        return scope.check("freshness", column=column.name, max_age=age)
    return recent(scope, column, datepart, interval)


def recent(
    scope: Scope, column: Column, datepart: Any, interval: Any, groups: Any = (), as_date: Any = False
) -> DraftCheck:
    """Fails where there is no value. One in the future counts."""
    newest, limit = f"max({column})", scope.ago(datepart, interval)
    if as_date:
        newest, limit = f"CAST({newest} AS DATE)", f"CAST({limit} AS DATE)"
    return query(scope.select(f"{newest} AS newest", groups, f"{newest} < {limit} OR {newest} IS NULL"))


def compared(scope: Scope, other: Scope, aggregates: tuple[str, str], offends: str) -> DraftCheck:
    """`offends` is a condition on `here.measured` and `there.measured`."""
    here, there = (nested(s.select(f"{a} AS measured")) for s, a in zip((scope, other), aggregates, strict=True))
    return query(
        "SELECT here.measured AS in_this_table, there.measured AS in_the_other\n"
        f"FROM {here} AS here\nCROSS JOIN {there} AS there\nWHERE {offends}"
    )


def differing(scope: Scope, left: str, right: str) -> DraftCheck:
    """The distinct rows that only one of two queries returns."""
    only_left, only_right = (nested(f"{a}\n{scope.except_}\n{b}") for a, b in ((left, right), (right, left)))
    return query(f"SELECT * FROM {only_left} AS only_here\nUNION ALL\nSELECT * FROM {only_right} AS only_there")


def stepping(scope: Scope, column: Column, order: Any, groups: Any, condition: str) -> DraftCheck:
    """Fails where `condition`, on `this_value` and `previous_value`, is false."""
    window = f"PARTITION BY {', '.join(map(pasted, items(groups)))} " if groups else ""
    rows = scope.select(f"{column} AS this_value, lag({column}) OVER ({window}ORDER BY {order}) AS previous_value")
    return query(f"SELECT *\nFROM {nested(rows)} AS steps\nWHERE previous_value IS NOT NULL AND NOT ({condition})")


def refuse(**arguments: Any) -> None:
    for name, value in arguments.items():
        if value:
            raise NotConvertibleError(f"its argument '{name}' has no counterpart")
