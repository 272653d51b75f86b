"""Two conditions as one."""

from sqlglot import exp

from ..faults import Place
from ..sql.query import Query
from ..sql.text import Edit, SqlText


def both(first: Query, second: Query) -> Query:
    """A fault in the result points at the part that it is in."""
    left, right = _operand(first), _operand(second)
    head = f"{left.text} AND "

    def place(offset: int) -> Place:
        return left.place(offset) if offset < len(head) else right.place(offset - len(head))

    return first.like(SqlText(head + right.text, place), first.dialect)


def _operand(condition: Query) -> SqlText:
    # On MySQL `||` is OR.
    parts = condition.tree.this.walk(prune=lambda node: isinstance(node, exp.Paren | exp.Query))
    if not any(isinstance(part, exp.Or | exp.Xor | exp.DPipe) for part in parts):
        return condition.sql
    return condition.sql.edited([Edit(0, 0, "("), Edit(len(condition.text), len(condition.text), ")")])
