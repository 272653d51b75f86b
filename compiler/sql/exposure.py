"""Under which names a query could show a redacted column."""

from collections.abc import Set

from sqlglot import exp

from .query import Query

# Among redacted names: any column could hold a redacted value.
EVERY_COLUMN = "*"

# Each of these renames columns or moves values between them without naming them.
_RESHAPES = (exp.Columns, exp.Pivot, exp.PositionalColumn)
_FILTERS = ("where", "group", "having", "qualify", "order", "on")


def redacted_in(query: Query, redacted: frozenset[str]) -> frozenset[str]:
    """The names, with those that the query gives to anything made from them."""
    if not redacted or EVERY_COLUMN in redacted:
        return redacted
    tree, names = query.tree, set(redacted)
    aliases = list(tree.find_all(exp.TableAlias))
    is_reshaped = tree.find(*_RESHAPES) or any(alias.columns for alias in aliases)
    if is_reshaped or not all(map(_keeps_names, tree.find_all(exp.SetOperation))):
        return redacted | {EVERY_COLUMN}
    whole_rows = {node.name.lower() for node in [*aliases, *tree.find_all(exp.Table)]}
    mentions, size = list(tree.find_all(exp.Column, exp.Star)), 0
    while size < len(names):
        size = len(names)
        names.update(*(_carriers(mention) for mention in mentions if _is_exposed(mention, names, whole_rows)))
    return frozenset(names)


def _keeps_names(union: exp.SetOperation) -> bool:
    """Whether its sides surely have their columns in one order."""
    sides = (union.left, union.right)
    left, right = ([name.lower() for name in getattr(side, "named_selects", ())] for side in sides)
    return bool(union.args.get("by_name")) or (bool(left) and left == right and "*" not in left)


def _is_exposed(mention: exp.Expr, names: Set[str], whole_rows: Set[str]) -> bool:
    name = mention.name.lower()
    if name == "*":
        is_plain = isinstance(mention.parent, exp.Select | exp.Column | exp.Count)
        return not is_plain or bool(mention.args.get("rename"))
    # A qualifier may be a column too, as in `address.city`.
    is_redacted = any(part.name.lower() in names for part in mention.find_all(exp.Identifier))
    return is_redacted or (name in whole_rows and not mention.text("table"))


def _carriers(mention: exp.Expr) -> set[str]:
    """The names of the columns that a value goes into: in its own select list, and in any that holds that one."""
    names, node = set(), mention
    while parent := node.parent:
        if isinstance(parent, exp.Select | exp.Join) and node.arg_key in _FILTERS:
            break
        if isinstance(parent, exp.Select):
            is_named = isinstance(node, exp.Alias) or (isinstance(node, exp.Column) and not node.is_star)
            is_table = isinstance(node, exp.From | exp.Join) and isinstance(node.this, exp.Subquery)
            if is_table or isinstance(node, exp.With):  # its columns are read by their names
                break
            names.add(node.output_name.lower() if is_named and node.arg_key == "expressions" else EVERY_COLUMN)
        node = parent
    return names
