"""What a plan says of derived columns."""

from sqlglot import exp

from ..model import Check, Derived
from ..names import ROW_ALIAS
from ..sql.exposure import EVERY_COLUMN, redacted_in


def redacted_with_derived(check: Check, redact: frozenset[str]) -> frozenset[str]:
    """A column that is derived from a redacted one is redacted."""
    for derived in check.derived if redact else ():
        name, columns = derived.name.text.lower(), derived.query.tree.find_all(exp.Column)
        carriers = redacted_in(derived.query, redact, None)
        reads_whole_row = any(column.name.lower() == ROW_ALIAS for column in columns)
        if name in redact or reads_whole_row or carriers & {Derived.ALIAS, EVERY_COLUMN}:
            # A stored column of that name would get one of these from DuckDB or SQLite.
            redact |= {name, f"{name}_1", f"{name}:1"}
    return redact


def expression_of(derived: Derived) -> dict[str, str]:
    """As the manifest has SQL."""
    text = derived.query.text.removeprefix("SELECT ").removesuffix(f" AS {Derived.ALIAS}")
    return {"dialect": derived.query.dialect, "sql": text.strip()}
