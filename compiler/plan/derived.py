"""What a plan says of derived columns."""

from functools import lru_cache

from sqlglot import exp

from ..model import Check, Derived
from ..names import ROW_ALIAS
from ..sql.exposure import EVERY_COLUMN, redacted_in
from ..sql.query import Query


def redacted_with_derived(check: Check, redact: frozenset[str]) -> frozenset[str]:
    """A column that is derived from a redacted one is redacted."""
    for derived in check.derived if redact else ():
        if (name := derived.name.text.lower()) in redact or _exposes(derived.query, redact):
            # A stored column of that name would get one of these from DuckDB or SQLite.
            redact |= {name, f"{name}_1", f"{name}:1"}
    return redact


@lru_cache(maxsize=1024)
def _exposes(query: Query, redact: frozenset[str]) -> bool:
    reads_whole_row = any(column.name.lower() == ROW_ALIAS for column in query.tree.find_all(exp.Column))
    return reads_whole_row or not redacted_in(query, redact, None).isdisjoint((Derived.ALIAS, EVERY_COLUMN))


def expression_of(derived: Derived) -> dict[str, str]:
    """As the manifest has SQL."""
    text = derived.query.text.removeprefix("SELECT ").removesuffix(f" AS {Derived.ALIAS}")
    return {"dialect": derived.query.dialect, "sql": text.strip()}
