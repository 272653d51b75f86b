"""A relation with a check's derived columns."""

import re
from collections.abc import Callable, Iterator, Sequence

from sqlglot import exp

from ..dialect import Dialect
from ..dialect.text import USER_NEWLINE, verbatim
from ..model import Derived
from ..names import ROW_ALIAS, Name
from ..sql.query import Query

_SELECTED = re.compile(rf"\W*SELECT[\s\0](?P<value>.*)\sAS\s+\W?{Derived.ALIAS}\W*", re.DOTALL | re.IGNORECASE)


def with_derived(
    relation: str,
    derived: Sequence[Derived],
    bracketed: Callable[[Query], str],
    dialect: Dialect,
    stored: Callable[[Sequence[Name]], str],
) -> str:
    """They come first. Where a stored column has the same name, an engine then takes the derived one, or errs."""
    for layer in _layers(derived):
        values = ", ".join(f"{_value(bracketed(column.query))} AS {dialect.quote(column.name)}" for column in layer)
        others = stored([column.name for column in layer])
        relation = f"(SELECT {values}, {others} FROM {relation} AS {ROW_ALIAS})"
    return relation


def _value(query: str) -> str:
    selected = _SELECTED.fullmatch(query)
    assert selected, query
    return verbatim(selected["value"].strip(" " + USER_NEWLINE))


def _layers(derived: Sequence[Derived]) -> Iterator[list[Derived]]:
    """Few engines let an item of a select list use another."""
    layer: list[Derived] = []
    for column in derived:
        mentioned = {identifier.name.lower() for identifier in column.query.tree.find_all(exp.Identifier)}
        if any(earlier.name.text.lower() in mentioned for earlier in layer):
            yield layer
            layer = []
        layer.append(column)
    yield from [layer] if layer else []
