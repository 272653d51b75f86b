"""Faults, each with its place, its source line and a suggestion."""

from collections.abc import Sequence
from typing import Any

from ..faults import Fault
from ..wording import counted, printable
from .terminal import Terminal

_EXCERPT_WIDTH = 160


def render_faults(faults: Sequence[Fault], terminal: Terminal) -> str:
    errors = sum(fault.severity == "error" for fault in faults)
    totals = [counted(n, noun) for n, noun in ((errors, "error"), (len(faults) - errors, "warning")) if n]
    return "\n\n".join([*(_render(fault, terminal) for fault in faults), ", ".join(totals)])


def _render(fault: Fault, terminal: Terminal) -> str:
    place = fault.place
    label = terminal.paint(f"{fault.severity} {fault.code}", fault.severity)
    lines = [f"{printable(str(place))}: {label}: {printable(fault.message)}"]
    if source := place.source_line.replace("\t", " ").rstrip():
        start = max(0, min(place.column, len(source)) - _EXCERPT_WIDTH + 40) if len(source) > _EXCERPT_WIDTH else 0
        caret = len(printable(source[start : place.column - 1]))
        gutter = f"{place.line:>5} | "
        lines.append(terminal.paint(gutter, "dim") + printable(source[start : start + _EXCERPT_WIDTH]))
        lines.append(terminal.paint("| ".rjust(len(gutter)), "dim") + " " * caret + terminal.paint("^", fault.severity))
    return "\n".join([*lines, f"  {printable(fault.suggestion)}"])


def faults_document(faults: Sequence[Fault]) -> dict[str, Any]:
    entries = [
        {
            "file": fault.place.file.path,
            "line": fault.place.line,
            "column": fault.place.column,
            "severity": fault.severity,
            "code": fault.code,
            "message": fault.message,
            "source": fault.place.source_line,
            "suggestion": fault.suggestion,
        }
        for fault in faults
    ]
    return {"version": 1, "faults": entries}
