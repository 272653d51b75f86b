"""For an engine whose machinery is macros: a script defines only those that its project calls."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..operands import Rows

if TYPE_CHECKING:
    from ..spelling import Spelling


def template_functions(spelling: "Spelling") -> dict[str, Any]:
    def is_called(*macros: str) -> bool:
        return any(f"{macro}(" in sql for sql in spelling.project_sql for macro in macros)

    return {"is_called": is_called, "read_from": _read_from}


def _read_from(rows: Rows, source: str) -> Rows:
    """For a shortcut that joins them to something, under their alias."""
    return replace(rows, source=source, aliased=source)
