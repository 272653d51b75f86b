"""Make each comparison with `watermark()` true, leaving the rest of the text as written."""

from collections.abc import Iterator

from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

from ..faults import Code, ProjectError, refusal
from .query import Query, parse_query, tokenize
from .text import Edit

MARKER = "sqlassay_watermark"

_ORDERED = (exp.GT, exp.GTE, exp.LT, exp.LTE)
_BOUNDARIES = {
    TokenType[name]
    for name in (
        *("AND", "OR", "WHERE", "ON", "HAVING", "QUALIFY", "COMMA", "GROUP_BY", "ORDER_BY", "LIMIT", "WINDOW"),
        *("UNION", "EXCEPT", "INTERSECT", "JOIN", "LEFT", "RIGHT", "INNER", "FULL", "CROSS", "SEMICOLON"),
    )
}


def without_watermarks(query: Query) -> Query:
    while MARKER in query.text and (marker := _first_marker(query.tree)):
        query = _without(query, marker.this.meta["start"])
    return query


def _first_marker(tree: exp.Expr) -> exp.Column | None:
    return next((column for column in tree.find_all(exp.Column) if column.name == MARKER), None)


def _without(query: Query, offset: int) -> Query:
    wanted = query.tree.copy()
    marker = _first_marker(wanted)
    comparison = marker.find_ancestor(exp.Predicate, exp.Query) if marker else None
    if isinstance(comparison, _ORDERED) and _only_narrows(comparison):
        comparison.replace(exp.true())
        # The tree has no spans, so try each bracket level and keep the text that parses to the wanted tree.
        for start, end in _enclosing_spans(tokenize(query.origin, query.dialect), offset):
            try:
                rewritten = parse_query(query.origin.edited([Edit(start, end, "TRUE")]), query.dialect)
            except ProjectError:
                continue
            if rewritten.tree == wanted:
                return rewritten
    raise refusal(
        Code.WATERMARK,
        query.origin.place(offset),
        "watermark() must be compared with a column, in a filter",
        "Write it as: WHERE updated_at > {{ watermark('<connection>', '<entity>') }}",
    )


def _only_narrows(comparison: exp.Expr) -> bool:
    """Whether making it true lets rows through; under NOT it would drop them all."""
    parent = comparison.parent
    while isinstance(parent, exp.And | exp.Or | exp.Paren):
        parent = parent.parent
    return isinstance(parent, exp.Where | exp.Join | exp.Having | exp.Qualify)


def _enclosing_spans(tokens: list[Token], offset: int) -> Iterator[tuple[int, int]]:
    first = last = next(index for index, token in enumerate(tokens) if token.start == offset)
    while first >= 0 and last < len(tokens):
        first = _run_end(tokens, first, -1, TokenType.R_PAREN, TokenType.L_PAREN)
        last = _run_end(tokens, last, 1, TokenType.L_PAREN, TokenType.R_PAREN)
        yield tokens[first].start, tokens[last].end + 1
        first = _run_end(tokens, first, -1, TokenType.R_PAREN, TokenType.L_PAREN, whole_bracket=True) - 1
        last = _run_end(tokens, last, 1, TokenType.L_PAREN, TokenType.R_PAREN, whole_bracket=True) + 1


def _run_end(
    tokens: list[Token], index: int, step: int, opener: TokenType, closer: TokenType, whole_bracket: bool = False
) -> int:
    """The last token in one direction before the enclosing bracket or a clause's boundary."""
    depth = 0
    while 0 <= index + step < len(tokens):
        kind = tokens[index + step].token_type
        depth += (kind == opener) - (kind == closer)
        if depth < 0 or (depth == 0 and kind in _BOUNDARIES and not whole_bracket):
            break
        index += step
    return index
