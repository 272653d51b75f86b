"""Whether a query could show a redacted column under another name."""

from collections.abc import Set

from sqlglot import exp

from .query import Query

# Each of these renames columns or moves values between them without naming them.
_RESHAPES = (exp.SetOperation, exp.Columns, exp.Pivot, exp.PositionalColumn)


def may_disguise(query: Query, redacted: Set[str]) -> bool:
    tree = query.tree
    aliases = list(tree.find_all(exp.TableAlias))
    if tree.find(*_RESHAPES) or any(alias.columns for alias in aliases):
        return True
    whole_rows = {node.name.lower() for node in [*aliases, *tree.find_all(exp.Table)]}
    for mention in tree.find_all(exp.Column, exp.Star):
        name = mention.name.lower()
        if name == "*":
            exposed = not isinstance(mention.parent, exp.Select | exp.Column | exp.Count)
        elif name in whole_rows and not mention.text("table"):
            exposed = True
        else:
            exposed = name in redacted and not isinstance(mention.parent, exp.Select)
        if exposed and _is_projected(mention):
            return True
    return False


def _is_projected(node: exp.Expr) -> bool:
    while node.parent and not isinstance(node.parent, exp.Select):
        if isinstance(node.parent, exp.Join) and node.arg_key == "on":
            return False
        node = node.parent
    return node.arg_key not in ("where", "group", "having", "qualify", "order")
