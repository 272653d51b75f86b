"""Statements for an engine that can only branch by preparing a text, and whose client reads what it passes on."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ...dialect.layout import WIDTH
from ...dialect.text import as_written, verbatim
from ...names import Table
from ...plan.nodes import WriteNode
from .openings import Opening, TableKey, open_each_once, with_distinct_columns

if TYPE_CHECKING:
    from ..spelling import Spelling

_SLOT = re.compile(r"(sqlassay__\w+)")
# The stock client takes these for its own commands, or drops them.
_FOR_THE_CLIENT = re.compile(r"[\\\r]|delimiter", re.IGNORECASE)
_EXACT_COLLATION = re.compile(r"(?:(?<=')|(?<=utf8mb4\))) COLLATE utf8mb4_0900_bin")
_BEFORE, _BETWEEN = "SELECT 1 FROM (\n", "\n) AS sqlassay_both WHERE\n"
_LONG = 60
_ESCAPES = str.maketrans({"\\": "\\\\", "\r": "\\r", '"': '""'})


def for_both_servers(sql: str) -> str:
    """MariaDB has another name for the collation that translated SQL compares text by."""
    return _EXACT_COLLATION.sub(" COLLATE /*M! utf8mb4_nopad_bin */ /*!80000 utf8mb4_0900_bin */", sql)


def can_stand(sql: str) -> bool:
    """Whether the statement needs no preparing."""
    return not (_SLOT.search(sql) or _FOR_THE_CLIENT.search(sql))


def sql_text(sql: str, slots: Mapping[str, str] | None = None) -> str:
    """An expression for the text. Each `sqlassay__x` in it gives way to what `slots` has for it, or to @sqlassay_x."""
    pieces = [
        (slots or {}).get(piece, piece.replace("sqlassay__", "@sqlassay_")) if index % 2 else f'"{piece}"'
        for index, piece in enumerate(_SLOT.split(for_both_servers(sql).translate(_ESCAPES)))
        if piece
    ]
    # Nothing else would break a line of the user's.
    separator = ",\n  " if any(len(filling) > _LONG for filling in (slots or {}).values()) else ", "
    return pieces[0] if len(pieces) == 1 else f"concat({separator.join(pieces)})"


def all_of(*conditions: object) -> str:
    """Of those that are given. None has a bare OR."""
    return " AND ".join(str(condition) for condition in conditions if condition)


def in_lines(statements: Sequence[str]) -> list[list[str]]:
    """As many on each line as fit."""
    lines: list[list[str]] = []
    for statement in statements:
        if not lines or len("; ".join([*lines[-1], statement])) >= WIDTH:
            lines.append([])
        lines[-1].append(statement)
    return lines


def with_object(head: str, members: Mapping[str, object]) -> str:
    """`head`, then a JSON object of the members that are given. No line breaks between a key and its value."""
    text = f"{head}json_object("
    for index, pair in enumerate(f"'{key}', {value}" for key, value in members.items() if value):
        fits = len(text.rpartition("\n")[2] + pair.partition("\n")[0]) + len(", ,") <= WIDTH
        text += ("" if not index else ", " if fits else ",\n  ") + pair
    return f"{text})"


class _Queries:
    def __init__(self, spelling: "Spelling") -> None:
        self._dialect = spelling.dialect
        self.rehearsed: dict[TableKey, WriteNode] = {}

    def rehearsing(self, writes: Sequence[WriteNode], caller: Callable[[], str]) -> str:
        """Inside `{% call rehearsing(writes) %}`, `rehearsed` holds them by their targets."""
        for node in writes:
            assert isinstance(node.write.target, Table)
            self.rehearsed[self._dialect.table_key(node.write.target)] = node
        try:
            return caller()
        finally:
            self.rehearsed.clear()

    def open_each_once(self, query: str, expression: str) -> tuple[str, str, dict[str, Opening]]:
        """For a query, and any expression that will be in the same statement."""
        first, second = (as_written(self._dialect.layout.fit(part)) for part in (query, expression))
        plain = f"{_BEFORE}{first}{_BETWEEN}{second}" if expression else first
        text, opened = open_each_once(plain, self.rehearsed, self._dialect.sqlglot, self._dialect.table_key)
        if not opened:
            return query, expression, opened
        query, _, expression = text.removeprefix(_BEFORE if expression else "").partition(_BETWEEN)
        return verbatim(query), expression and verbatim(expression), opened

    def with_distinct_columns(self, sql: str) -> str:
        text = as_written(sql)
        changed = with_distinct_columns(text, self._dialect.sqlglot)
        return sql if changed == text else verbatim(changed)


def template_functions(spelling: "Spelling") -> dict[str, Any]:
    queries = _Queries(spelling)
    functions = (queries.rehearsing, queries.open_each_once, queries.with_distinct_columns)
    return {
        function.__name__: function
        for function in (*functions, all_of, in_lines, with_object, for_both_servers, can_stand, sql_text)
    } | {"rehearsed": queries.rehearsed}
