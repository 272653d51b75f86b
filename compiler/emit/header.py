"""The comment that opens a script: how to run it, what it reads and what it writes."""

import posixpath
from collections.abc import Mapping

from ..dialect import Dialect
from ..dialect.text import comment
from ..model import File
from ..names import Table
from ..plan.nodes import Plan
from ..sql.query import Query


def folders(plan: Plan) -> list[str]:
    """Where the plan writes files. SQL cannot create these."""
    targets = (write.target for write in plan.writes)
    return sorted({posixpath.dirname(target.path) or "." for target in targets if isinstance(target, File)})


def header(plan: Plan, dialect: Dialect, parameters: Mapping[str, list[str]]) -> str:
    writes, command = plan.writes, dialect.client.format(f"{'<its folder>/' * plan.uses_files}{plan.script}.sql")
    written = sorted(f"{_label(write.target)} ({write.strategy})" for write in writes if plan.script == "run")
    written += sorted({f"{node.dataset.mark.state} (watermarks)" for node in plan.nodes if node.dataset.mark})
    defaults = [r.table for p in plan.params if isinstance(p.default, Query) for r in p.default.references]
    sections = {
        "Run it from the project's folder" if plan.uses_files else "Run it": [command],
        **parameters,
        "Create these folders first": folders(plan),
        "Reads": sorted({_label(rows) for rows in (*plan.reads, *defaults)}) or ["nothing"],
        "Full refresh": ["incremental sources are read as on a first run"] if plan.full_refresh else [],
        "Writes": written + ([f"{plan.history} (history)"] if plan.history else []) or ["nothing"],
        "Writes and rolls back": sorted(_label(write.target) for write in writes if plan.script == "test"),
    }
    lines = [f"-- {plan.script}.sql for {dialect.name}, compiled by sqlassay. Edit the project, not this file."]
    for title, items in sections.items():
        labels = [f"{title}:", *[""] * len(items)]
        lines += [
            comment(item).replace("--", f"-- {label:{len(title) + 1}}", 1)
            for label, item in zip(labels, items, strict=False)
        ]
    return "\n".join(lines)


def _label(rows: Table | File) -> str:
    return f"file {rows.path}" if isinstance(rows, File) else str(rows)
