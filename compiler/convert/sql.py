"""Names and literals in the SQL of the dbt project's dialect."""

import re
from dataclasses import dataclass
from typing import Any

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.tokenizer_core import TokenType

from ..names import Name, Table
from ..sql.query import as_identifier, sql_dialect
from .outcome import NotConvertibleError

_PART = r'"(?:[^"]|"")+"|`[^`]+`|\[[^]]+\]|[^\W\d][\w$]*'


@dataclass(frozen=True)
class Relation:
    table: Table
    sql: str

    @classmethod
    def of(cls, table: Table, dialect: str) -> "Relation":
        return cls(table, ".".join(as_identifier(part, dialect) for part in table.parts))

    def __str__(self) -> str:
        return self.sql

    @property
    def identifier(self) -> str:
        """This and `name` are for macros, as on dbt's own relations."""
        return self.table.parts[-1].text

    name = identifier


@dataclass(frozen=True)
class Column:
    """dbt pastes a column's name into SQL, so it may be any expression. Then it has no `name`."""

    sql: str
    name: str | None

    def __str__(self) -> str:
        return self.sql


def _folded(text: str, dialect: str) -> str:
    return sql_dialect(dialect).normalize_identifier(exp.Identifier(this=text, quoted=False)).name


def quoted(text: str, dialect: str) -> str:
    return exp.Identifier(this=text, quoted=True).sql(dialect)


def name_of(text: str, is_quoted: bool, dialect: str) -> Name:
    """Exact only where quotes make a difference."""
    return Name(text, exact=(is_quoted and _folded(text, dialect) != text) or "." in text or '"' in text)


def parse_name(sql: str, dialect: str) -> tuple[Name, ...]:
    """The parts of a dotted name; none if it is anything else."""
    if not re.fullmatch(rf"(?:{_PART})(?:\.(?:{_PART})){{0,2}}", sql):
        return ()
    quotes = {quote[0] for quote in sql_dialect(dialect).tokenizer_class.IDENTIFIERS}
    parts = re.findall(_PART, sql)
    if any(part[0] in '"`[' and part[0] not in quotes for part in parts):
        return ()
    return tuple(
        name_of(part[1:-1].replace('""', '"'), True, dialect) if part[0] in quotes else Name(part) for part in parts
    )


def pasted(value: Any) -> str:
    """An argument as dbt would paste it into SQL."""
    if value is None or isinstance(value, list | tuple | dict):
        raise NotConvertibleError(f"an argument must be one value, not {'null' if value is None else value}")
    text = str(value).strip()
    # What follows must not become part of a final comment.
    return text + "\n" if "--" in text.rpartition("\n")[2] else text


def literal(text: str, dialect: str) -> str:
    return exp.Literal.string(text).sql(dialect)


def string_value(sql: str, dialect: str) -> str | None:
    """The text of SQL that is one string literal."""
    try:
        tokens = sql_dialect(dialect).tokenize(sql)
    except SqlglotError:
        return None
    return tokens[0].text if [token.token_type for token in tokens] == [TokenType.STRING] else None


def between_quotes(value: Any, dialect: str) -> str:
    """The text that dbt means by putting quotes around a value, which it does not escape."""
    if isinstance(value, list | tuple | dict):
        raise NotConvertibleError(f"an argument must be one value, not {value}")
    text = string_value(f"'{value}'", dialect) if re.search(r"['\\]", str(value)) else None
    return str(value) if text is None else text


def all_of(*conditions: str | None) -> str | None:
    given = [condition for condition in conditions if condition]
    if len(given) == 1:
        return given[0]
    return " AND ".join(f"({condition})" if may_have_or(condition) else condition for condition in given) or None


def may_have_or(condition: str) -> bool:
    return bool(re.search(r"(?i)\bx?or\b|\|\|", condition))
