"""Which parameters can decide which rows a query returns."""

from collections.abc import Iterator

from sqlglot import exp

from ..params import MARKER
from .query import Query


def choosing_params(query: Query) -> Iterator[tuple[str, exp.Expr]]:
    """Each by name, with its use. A value that is only selected chooses none."""
    for call in query.tree.find_all(exp.Anonymous):
        if (found := MARKER.fullmatch(f"{call.name}()")) and _chooses(call):
            yield found[1], call


def _chooses(node: exp.Expr) -> bool:
    """A subquery in a select list gives a value, whatever it filters by."""
    chooses = False
    while parent := node.parent:
        if isinstance(parent, exp.Select | exp.SetOperation) and node.arg_key not in ("from_", "with_", "joins"):
            chooses = node.arg_key != "expressions" if isinstance(parent, exp.Select) else chooses
            chooses = chooses or node.arg_key in ("limit", "offset")
        elif isinstance(parent, exp.Join) and node.arg_key != "this":
            chooses = parent.side != "LEFT"
        node = parent
    return chooses
