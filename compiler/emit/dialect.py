"""A target dialect: a folder of capabilities and templates, and the one way to write a name or a literal."""

import re
from dataclasses import dataclass
from functools import cache

from ..faults import UsageError, did_you_mean
from ..names import Name, Table
from ..resources import DIALECTS, dialect_names, load_yaml

# Clients, and settings such as standard_conforming_strings, change what these mean between quotes.
_FRAGILE = re.compile(r"([\x00-\x1f\\])")
_ASCII_LOWER = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}


@dataclass(frozen=True)
class Dialect:
    """See dialects/duckdb/dialect.yml for what each field means."""

    name: str
    sqlglot: str
    client: str
    files: bool
    folds_names: bool
    max_name_bytes: int | None
    default_schema: str
    hidden_columns: list[str]

    def fold(self, name: Name) -> str:
        """The name as the engine's catalog holds it."""
        return name.text.translate(_ASCII_LOWER) if self.folds_names and not name.exact else name.text

    def quote(self, name: Name | Table) -> str:
        if isinstance(name, Table):
            return ".".join(map(self.quote, name.parts))
        return '"' + self.fold(name).replace('"', '""') + '"'

    def literal(self, text: str) -> str:
        if not _FRAGILE.search(text):
            return "'" + text.replace("'", "''") + "'"
        pieces = (f"chr({ord(p)})" if index % 2 else self.literal(p) for index, p in enumerate(_FRAGILE.split(text)))
        return f"array_to_string(ARRAY[{', '.join(pieces)}], '')"

    def table_key(self, table: Table) -> tuple[str, ...]:
        """Equal for two names of one table."""
        parts = [self.fold(part) if self.folds_names else part.text.lower() for part in table.parts]
        key = tuple(part.encode()[: self.max_name_bytes].decode(errors="ignore") for part in parts)
        return key[1:] if len(key) == 2 and key[0] == self.default_schema else key


@cache
def load_dialect(name: str) -> Dialect:
    if name not in dialect_names():
        raise UsageError(f"unknown dialect '{name}'. {did_you_mean(name, dialect_names())}")
    return Dialect(name, **load_yaml(DIALECTS / name / "dialect.yml"))
