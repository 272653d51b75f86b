"""Columns that user SQL shows to exist, for an engine that cannot render a row without their names."""

from collections import Counter

from sqlglot import exp

from ..names import ROW_ALIAS, Name
from .query import Query

_ON_SCALARS = (
    *(exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE, exp.Between, exp.In, exp.Like, exp.Connector, exp.Not),
    *(exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Mod, exp.Abs, exp.Round, exp.Lower, exp.Upper, exp.Trim, exp.RegexpLike),
)
_NESTED = (exp.Array, exp.ArrayAgg, exp.ArraySort, exp.ArrayDistinct, exp.Split, exp.Map, exp.Struct, exp.Anonymous)


def evident_columns(query: Query) -> list[Name]:
    """Those that a query surely returns, or that a condition surely finds in its row."""
    if query.is_condition:
        return _names(_own_columns(query.tree))
    select = query.tree.unnest()
    while isinstance(select, exp.SetOperation):
        select = select.this.unnest()
    if not isinstance(select, exp.Select):
        return []
    found = [item for item in select.selects if isinstance(item, exp.Alias | exp.Column) and not item.is_star]
    starred = {item.text("table").lower() for item in select.selects if item.is_star}
    is_whole_row = bool(starred) and not select.args.get("joins")
    return _names(found + [c for c in _own_columns(select) if is_whole_row or c.text("table").lower() in starred])


def scalar_columns(query: Query) -> list[Name]:
    """Fewer, for an engine that errs on a repeated name, on a field taken for a column, and on printing an array."""
    if query.is_condition or query.plain_filter:
        own = (column for column in _own_columns(query.tree) if column.text("table") in ("", ROW_ALIAS))
        operands = (column for column in own if isinstance(column.parent, _ON_SCALARS))
        return _names([column for column in operands if not column.name.lower().startswith("current_")])
    uses = Counter(name.text.lower() for name in query.columns or ())
    uses.update(alias.alias.lower() for alias in query.tree.find_all(exp.Alias) if isinstance(alias.this, _NESTED))
    return [name for name in query.columns or () if name.text and uses[name.text.lower()] == 1]


def _own_columns(root: exp.Expr) -> list[exp.Expr]:
    parts = root.walk(bfs=False, prune=lambda node: node is not root and isinstance(node, exp.Query))
    return [part for part in parts if isinstance(part, exp.Column) and not part.is_star]


def _names(items: list[exp.Expr]) -> list[Name]:
    return [Name(item.output_name, exact=True) for item in items if item.output_name]
