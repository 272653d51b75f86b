"""Lay out a query that we made: each CTE under its comment, a line for each clause, and long lines filled."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from sqlglot import exp
from sqlglot.tokenizer_core import TokenType

from ..sql.query import sql_dialect

_WIDTH = 100  # it leaves room for the longer names of staged rows
_NOTE = re.compile(r"(\w+) AS \(/\* ([\w ,]+) \*/")
_CLAUSES = {"SELECT", "FROM", "WHERE", "GROUP BY", "UNION", "NATURAL", "LEFT", "JOIN"}
_JOINING = {"NATURAL", "LEFT", "FULL", "OUTER", "ALL"}
_GOOD_STARTS = {"AND", "OR", "WHEN", "ELSE", "ON", "FROM", "WHERE", "ORDER BY"}


class _Word(NamedTuple):
    text: str  # up to the next space that is in no token
    depth: int  # of brackets and CASEs, at its start


def without_null_order(tree: exp.Expr, dialect: str) -> None:
    """Our own times are never NULL where they are sorted, so the engine's default will do."""
    default = sql_dialect(dialect).NULL_ORDERING
    for term in (term for term in tree.find_all(exp.Ordered) if term.this.name in ("__at", "__reload")):
        is_small = default == "nulls_are_small"
        term.set("nulls_first", default != "nulls_are_last" and is_small != bool(term.args.get("desc")))


def laid_out(line: str, dialect: str, original: str) -> str:
    """`line` is the query without comments. Those of its CTEs are taken from `original`."""
    notes, words = dict(_NOTE.findall(original)), list(_words(line, dialect))
    lines: list[str] = []
    start = 0
    while words[0].text == "WITH":
        first = start or 1
        end = next(index for index in range(first + 3, len(words)) if words[index].depth == 0)
        body = [word._replace(depth=word.depth - 1) for word in words[first + 2 : end]]
        body[0] = _Word(body[0].text[1:], 0)
        body[-1] = body[-1]._replace(text=body[-1].text.removesuffix(",")[:-1])
        note = notes.get(words[first].text)
        lines.append(f"{'),' if start else 'WITH'} {words[first].text} AS (" + (f"  -- {note}." if note else ""))
        lines += _clauses(body, "  ")
        start = end
        if not words[end - 1].text.endswith(","):
            lines.append(")")
            break
    return "\n".join([*lines, *_clauses(words[start:], "")])


def _words(line: str, dialect: str) -> Iterator[_Word]:
    depth = start = depth_at_start = end = 0
    for token in sql_dialect(dialect).tokenize(line):
        if token.start > end and line[token.start - 1] == " ":
            yield _Word(line[start : token.start - 1], depth_at_start)
            start, depth_at_start = token.start, depth
        depth += token.token_type in (TokenType.L_PAREN, TokenType.CASE)
        depth -= token.token_type in (TokenType.R_PAREN, TokenType.END)
        end = token.end
    yield _Word(line[start:], depth_at_start)


def _clauses(words: list[_Word], indent: str) -> Iterator[str]:
    if len(whole := indent + _joined(words)) <= _WIDTH:
        yield whole
        return
    starts = [
        index
        for index, word in enumerate(words)
        if word.depth == 0 and word.text in _CLAUSES and words[index - 1].text not in (*_JOINING, "DISTINCT")
    ]
    starts = sorted({0, *starts})
    for start, end in zip(starts, [*starts[1:], len(words)], strict=True):
        yield from _filled(words[start:end], indent)


def _filled(words: list[_Word], indent: str) -> Iterator[str]:
    """Each line ends at the last of the shallowest places that fit."""
    margin = indent
    while words:
        length, fitting = len(margin) - 1, 0
        while fitting < len(words) and (length := length + 1 + len(words[fitting].text)) <= _WIDTH:
            fitting += 1
        end = fitting if fitting == len(words) else min(range(1, max(fitting, 1) + 1), key=partial(_cost, words))
        yield margin + _joined(words[:end])
        words = words[end:]
        margin = indent + "  " * (1 + min(words[0].depth, 4)) if words else ""


def _cost(words: list[_Word], index: int) -> tuple[bool, int, int]:
    if index == len(words):
        return False, 0, 0
    is_good = words[index - 1].text.endswith(",") or words[index].text in _GOOD_STARTS
    return not is_good, words[index].depth, -index


def _joined(words: list[_Word]) -> str:
    return " ".join(word.text for word in words)
