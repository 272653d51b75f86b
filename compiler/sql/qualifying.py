"""A condition about a parent's row, which must not take a column that the parent lacks from the checked row."""

import re

from sqlglot import exp

from ..names import ROW_ALIAS
from .query import Query
from .text import Edit

PARENT_ALIAS = "sqlassay_parent"

# Some dialects' parsers take these for columns.
_NILADIC = re.compile(r"(?i)current_(catalog|path|role|schema|user)|localtime(stamp)?|(session_|system_)?user|sysdate")


def of_parent(condition: Query) -> Query:
    edits = []
    for column in condition.tree.find_all(exp.Column):
        first = column.parts[0]
        if (start := first.meta.get("start")) is None:
            continue
        if first.name == ROW_ALIAS:
            edits.append(Edit(start, first.meta["end"] + 1, PARENT_ALIAS))
        elif not column.parent_select and (
            column.table or first.args.get("quoted") or not _NILADIC.fullmatch(first.name)
        ):
            edits.append(Edit(start, start, f"{PARENT_ALIAS}."))
    return condition.edited(edits)
