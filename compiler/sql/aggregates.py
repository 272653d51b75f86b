"""An expression that makes one value of many rows, such as `sum(paid) / count(*)`."""

from collections.abc import Iterator

from sqlglot import exp

from ..faults import Code, refusal
from .query import Query, parse_expression
from .text import SqlText

_REMEDY = "Write one aggregate of the checked rows, such as count(*) or sum(paid) / sum(due)."
_CLAUSES = (exp.Filter, exp.WithinGroup, exp.IgnoreNulls, exp.RespectNulls)  # each follows an aggregate's call
_COUNTS = (exp.Count, exp.CountIf, exp.ApproxDistinct)


def parse_aggregate(sql: SqlText, dialect: str) -> Query:
    query = parse_expression(sql, dialect, _REMEDY, is_aggregate=True)
    own = list(query.tree.walk(prune=lambda node: isinstance(node, exp.Query)))
    for node in own:
        if problem := _problem(node):
            raise refusal(Code.SQL, query.place_of(node), problem, _REMEDY)
    if not any(map(_is_call, own)):
        raise refusal(Code.SQL, query.place, "this aggregates none of the checked rows", _REMEDY)
    return query


def _problem(node: exp.Expr) -> str | None:
    if isinstance(node, exp.Window):
        return "a window gives a value for each row"
    if isinstance(node, exp.Columns):
        return "COLUMNS gives a value for each column"
    is_inside = any(_is_call(outer) or (isinstance(outer, _CLAUSES) and by != "this") for outer, by in _around(node))
    if _is_call(node) and is_inside:
        return "an aggregate cannot be inside another"
    if isinstance(node, exp.Column) and not is_inside:
        return f"'{node.name}' is not inside an aggregate function that sqlassay knows"
    return None


def _is_call(node: exp.Expr) -> bool:
    """With two arguments, min and max are about one row."""
    return isinstance(node, exp.AggFunc) and not (isinstance(node, exp.Min | exp.Max) and node.expressions)


def _around(node: exp.Expr) -> Iterator[tuple[exp.Expr, str | None]]:
    """Each expression that holds it, with the part that does."""
    while node.parent:
        yield node.parent, node.arg_key
        node = node.parent


def is_cheap(aggregate: Query) -> bool:
    """Whether it needs no sort or set of the values, with which an engine may no longer scan in parallel."""
    return not aggregate.tree.find(
        exp.Distinct, exp.Order, exp.Median, exp.Quantile, exp.PercentileCont, exp.PercentileDisc
    )


def valued_parts(aggregate: Query) -> list[exp.Expr]:
    """The columns, stars and subqueries whose values can reach its result. The rest only decide which rows count."""
    parts = aggregate.tree.find_all(exp.Column, exp.Star, exp.PositionalColumn, exp.Query)
    return [part for part in parts if not any(_only_counts(*outer) for outer in _around(part))]


def _only_counts(outer: exp.Expr, by: str | None) -> bool:
    is_test = isinstance(outer, exp.If | exp.Case) and by == "this"
    return is_test or isinstance(outer, _COUNTS) or (isinstance(outer, exp.Filter) and by != "this")
