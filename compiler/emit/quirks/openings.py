"""Reshape a query for an engine that cannot open a table twice in it, or repeat a column's name in a subquery.

The query keeps its text, apart from the edits. One that cannot be parsed is left for the engine to judge.
"""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterator
from itertools import accumulate
from typing import NamedTuple

from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

from ...faults import ProjectError, SourceFile
from ...names import Table
from ...sql.ctes import cte_readers, renamed_cte, renamed_reader
from ...sql.query import Query, parse_query, tokenize
from ...sql.text import Edit, SqlText, apply_edits

TableKey = tuple[str, ...]

_SCRATCH = re.compile(r"\bsqlassay_\w*_[0-9a-f]{10}\b")
_WITH = re.compile(r"\bwith\b", re.IGNORECASE)
# CTEs that each read the one before twice would grow exponentially.
_MAX_CLONES = 64
_DEPTH = {TokenType.L_PAREN: 1, TokenType.R_PAREN: -1}


class Opening(NamedTuple):
    table: TableKey
    is_first: bool


def open_each_once(
    text: str, others: Container[TableKey], dialect: str, key_of: Callable[[Table], TableKey]
) -> tuple[str, dict[str, Opening]]:
    """Gives a name of its own to each opening of `others`, and to each but the first of a scratch table."""
    mentions = _SCRATCH.findall(text)
    may_repeat = len(set(mentions)) < len(mentions) or (mentions and _WITH.search(text))
    query = _parsed(text, dialect) if others or may_repeat else None
    if not query:
        return text, {}

    def is_wanted(table: Table) -> bool:
        return key_of(table) in others or bool(_SCRATCH.fullmatch(table.plain))

    for number in range(_MAX_CLONES):
        clone = _with_a_cte_cloned(query, is_wanted, f"sqlassay_cte_{number}")
        if not (cloned := clone and _parsed(clone, dialect)):
            break
        query = cloned

    seen: Counter[TableKey] = Counter()
    opened: dict[str, Opening] = {}
    edits = []
    for reference in sorted((r for r in query.references if is_wanted(r.table)), key=lambda r: r.start):
        key, own_name = key_of(reference.table), exp.to_identifier(reference.table.parts[-1].text, True).sql(dialect)
        if reference.in_column:
            edits.append(Edit(reference.start, reference.end, own_name))
            continue
        if seen[key] or key in others:
            slot = f"sqlassay__table_{len(opened)}_"
            opened[slot] = Opening(key, not seen[key])
            edits.append(Edit(reference.start, reference.end, slot if reference.has_alias else f"{slot} AS {own_name}"))
        seen[key] += 1
    return apply_edits(query.text, edits), opened


def _parsed(text: str, dialect: str) -> Query | None:
    try:
        return parse_query(SqlText.of_file(SourceFile("", text)), dialect)
    except ProjectError:
        return None


def _with_a_cte_cloned(query: Query, is_wanted: Callable[[Table], bool], new_name: str) -> str | None:
    """A CTE opens its tables each time it is read, so its second reader gets one of its own."""
    positions = [reference.start for reference in query.references if is_wanted(reference.table)]
    tokens = tokenize(query.origin, query.dialect)
    # In order of their ends, so that what a CTE reads has been looked at before it.
    ctes = [(*_span(cte, tokens), cte, readers) for cte, readers in cte_readers(query.tree)]
    for start, end, cte, readers in sorted(ctes, key=lambda entry: entry[1]):
        if not any(start <= position < end for position in positions):
            continue
        own = [table for table in readers if start <= _start(table) < end]
        outer = [table for table in readers if not start <= _start(table) < end]
        positions += map(_start, outer)
        if len(outer) > 1:
            renames = [renamed_cte(cte, new_name), *(renamed_reader(table, new_name, query.text) for table in own)]
            clone = apply_edits(query.text[start:end], (Edit(a - start, b - start, new) for a, b, new in renames))
            second = renamed_reader(outer[-1], new_name, query.text)
            return apply_edits(query.text, [Edit(end, end, f", {clone}"), second])
    return None


def _start(table: exp.Table) -> int:
    return int(table.this.meta["start"])


def _span(cte: exp.CTE, tokens: list[Token]) -> tuple[int, int]:
    """From its name to the bracket that closes its query."""
    start = cte.args["alias"].this.meta["start"]
    rest = [token for token in tokens if token.start > start]
    body = rest[next(index for index, token in enumerate(rest) if token.token_type == TokenType.ALIAS) + 1 :]
    return start, next(token for token, depth in zip(body, _depths(body), strict=True) if not depth).end + 1


def _depths(tokens: list[Token]) -> Iterator[int]:
    return accumulate(_DEPTH.get(token.token_type, 0) for token in tokens)


def with_distinct_columns(text: str, dialect: str) -> str:
    """The query, or where two of its columns may have one name and none decides its rows, one that returns as many."""
    if not (query := _parsed(text, dialect)):
        return text
    select, depth = query.tree, 0
    if (source := select.args.get("from_")) and source.this.alias == "sqlassay_query":  # around what it inlines
        select, depth = source.this.this, 1
    if not isinstance(select, exp.Select) or not select.args.get("from_") or not _may_clash(select):
        return text
    if any(select.args.get(key) for key in ("distinct", "group", "having", "order")):
        return text
    if any(item.find(exp.AggFunc) for item in select.selects):
        return text
    tokens = tokenize(query.origin, dialect)
    level = [token for token, at in zip(tokens, _depths(tokens), strict=True) if at == depth]
    start = max(token.end + 1 for token in level if token.token_type == TokenType.SELECT)
    end = next(token.start for token in level if token.token_type == TokenType.FROM and token.start >= start)
    return apply_edits(text, [Edit(start, end, " 1 ")])


def _may_clash(select: exp.Select) -> bool:
    names = [item.alias_or_name.lower() for item in select.selects if item.alias_or_name]
    is_all_of_a_join = bool(select.args.get("joins")) and any(isinstance(item, exp.Star) for item in select.selects)
    return len(set(names)) < len(names) or is_all_of_a_join or (select.is_star and len(select.selects) > 1)
