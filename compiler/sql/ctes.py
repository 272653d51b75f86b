"""Which CTE a name means."""

from collections.abc import Iterator

from sqlglot import exp

from .text import Edit


def cte_meant_by(table: exp.Expr, always_recursive: bool = False) -> exp.CTE | None:
    """The innermost of that name. `always_recursive` is for a dialect where a CTE sees itself without saying so."""
    if table.text("db") or not isinstance(table.this, exp.Identifier):
        return None
    child, name = table, table.name.lower()
    while parent := child.parent:
        clause = parent.args.get("with_")
        visible: list[exp.CTE] = clause.expressions if clause and clause is not child else []
        if isinstance(parent, exp.With):
            visible = parent.expressions[: None if parent.recursive else (child.index or 0) + always_recursive]
        if found := next((cte for cte in visible if cte.alias.lower() == name), None):
            return found
        child = parent
    return None


def cte_readers(tree: exp.Expr, always_recursive: bool = False) -> Iterator[tuple[exp.CTE, list[exp.Table]]]:
    """Each CTE, with the names that mean it."""
    readers: dict[int, list[exp.Table]] = {}
    for table in tree.find_all(exp.Table):
        if cte := cte_meant_by(table, always_recursive):
            readers.setdefault(id(cte), []).append(table)
    return ((cte, readers.get(id(cte), [])) for cte in list(tree.find_all(exp.CTE)))


def renamed_cte(cte: exp.CTE, name: str) -> Edit:
    return Edit(*span(cte.args["alias"].this), name)


def renamed_reader(table: exp.Table, name: str, text: str) -> Edit:
    """It keeps the old name as its alias. `text` is the query's."""
    start, end = span(table.this)
    return Edit(start, end, name if table.alias else f"{name} AS {text[start:end]}")


def span(identifier: exp.Expr) -> tuple[int, int]:
    return identifier.meta["start"], identifier.meta["end"] + 1
