"""A rule's argument in SQL. Where its tag stands decides whether it is a text or a name, and it can be nothing else."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from sqlglot import exp

from ..faults import Code, ProjectError, refusal
from ..names import Name, Table
from ..sql.query import as_identifier, sql_dialect, tokenize
from ..sql.text import Edit, SqlText
from .pz_template import Call
from .yaml_tree import Node


class SqlArguments:
    def __init__(self, sql: SqlText, calls: Sequence[Call], dialect: str) -> None:
        # Each tag becomes a word of its length, so that the tokens tell what it stands in.
        self._probe = sql.edited(Edit(call.start, call.end, "x" * (call.end - call.start)) for call in calls)
        self._tokens, self._dialect = tokenize(self._probe, dialect), dialect

    def spelt(self, call: Call, value: Node) -> str:
        index = bisect_right(self._tokens, call.start, key=lambda token: token.start) - 1
        if index < 0 or self._tokens[index].end < call.start:
            return call.arguments[0].text  # in a comment
        token, text = self._tokens[index], self._probe.text
        before, after = text[token.start : call.start], text[call.end : token.end + 1]
        items = value.items or [value]
        if any(item.data is None or isinstance(item.data, dict | list) for item in items):
            raise _unfit(call, "SQL takes a name, a number or a text, or a list of them")
        if not before and not after:
            return ", ".join(self._bare(call, item) for item in items)
        if value.items and not (len(before) == len(after) == 1 and not re.match(r"\w", before)):
            raise _unfit(call, "a list cannot be a part of a name or of a text")
        return f"{after}, {before}".join(self._within(call, before, item.text) for item in items)

    def _bare(self, call: Call, value: Node) -> str:
        if isinstance(value.data, bool | int | float):
            return f"({value.text})" if value.text.startswith("-") else value.text  # or `1 -` would open a comment
        table = Table.parse(value.text)
        if str(table) != value.text or not value.text or re.search(r"[\x00-\x1f]", value.text):
            raise _unfit(call, f"outside quotes it is a name, and {value.text[:60]!r} is none")
        return ".".join(map(self._name, table.parts))

    def _name(self, name: Name) -> str:
        from ..translate.vocabulary import load_vocabulary  # slow to load, and few projects need it

        if not name.exact and name.text.lower() in load_vocabulary(self._dialect).reserved_words:
            name = Name(sql_dialect(self._dialect).normalize_identifier(exp.to_identifier(name.text)).name, exact=True)
        return as_identifier(name, self._dialect)

    def _within(self, call: Call, before: str, text: str) -> str:
        """`before` is the start of the token that it stands in."""
        for quoted in (exp.Literal.string(text), exp.Identifier(this=text, quoted=True)):
            written = quoted.sql(self._dialect)
            if before[:1] == written[0] and not before.startswith(written[0] * 3) and not before.endswith("\\"):
                return written[1:-1]
        if not re.fullmatch(r"\w+", text):
            raise _unfit(call, f"here it can hold only letters, digits and '_', unlike {text[:60]!r}")
        return text


def _unfit(call: Call, reason: str) -> ProjectError:
    remedy = "Put the tag between single quotes for a text, and leave it bare for a name or a number."
    return refusal(Code.TEMPLATE, call.place, f"the arg '{call.arguments[0].text}' does not fit: {reason}", remedy)
