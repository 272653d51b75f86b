"""What shortcuts need: a script has the machinery of only those that its project calls."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..operands import Rows

if TYPE_CHECKING:
    from ..spelling import Spelling


def template_functions(spelling: "Spelling") -> dict[str, Any]:
    def is_called(*calls: str) -> bool:
        return any(call in sql for sql in spelling.project_sql for call in calls)

    return {"is_called": is_called, "read_from": _read_from}


def _read_from(rows: Rows, source: str) -> Rows:
    """For a shortcut that joins them to something, under their alias."""
    return replace(rows, source=source, aliased=source)
