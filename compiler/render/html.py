"""A run's report as one page that needs no network. Users' text reaches it as JSON, which page/ shows as text."""

import json
from base64 import b64encode
from collections import defaultdict
from datetime import UTC, datetime
from hashlib import sha256
from html import escape
from itertools import count
from pathlib import Path
from string import Template
from typing import Any

from ..report import Report
from ..wording import printable
from .layout import lay_out
from .report import DISCARDED, PAST_TENSE, WORST_FIRST, render_report, sample_cells
from .terminal import Terminal

_PAGE = Path(__file__).with_name("page")
_SCRIPTS = ("common.js", "graph.js", "list.js", "main.js")


def render_html(report: Report) -> str:
    """ASCII, so that it is right in any stream."""
    style, script = _asset("style.css"), "\n".join(map(_asset, _SCRIPTS))
    page = Template(_asset("page.html")).substitute(
        verdict="Passed" if report.ok else "Failed",
        status=report.status,
        written=_moment(datetime.now(UTC)),
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; img-src data:",
        style=style,
        script=script,
        data=json.dumps(_data(report), separators=(",", ":")).replace("<", r"\u003c"),
        plain=escape(render_report(report, Terminal()), quote=False),
    )
    return page.encode("ascii", "xmlcharrefreplace").decode()


def _asset(name: str) -> str:
    return (_PAGE / name).read_text(encoding="ascii")


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


def _moment(at: datetime) -> str:
    return f"{at.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"


def _data(report: Report) -> dict[str, Any]:
    """What repeats is listed once and referred to by position. Values go as text, since JavaScript would round them."""
    boxes = lay_out(report.nodes)
    owners = {box.name: index for index, box in enumerate(boxes)}
    positions = {node.name: index for index, node in enumerate(report.nodes)}
    queries: dict[str, int] = defaultdict(count().__next__)
    moments: dict[datetime, int] = defaultdict(count().__next__)
    nodes = [
        {
            "name": printable(node.name),
            "kind": node.kind,
            "status": node.status,
            "failures": node.failures,
            "message": printable(node.message or ""),
            "description": (node.description or "").strip(),
            "place": printable(node.place),
            "owner": owners[node.owner],
            "after": [positions[name] for name in node.depends_on if name in positions],
            "sample": sample_cells(node.sample or []),
            "sql": queries[node.sql or ""],
            "past": [
                (moments[run.at], WORST_FIRST.index(run.status), run.failures)
                for run in report.history.get(node.name, ())
            ],
        }
        for node in report.nodes
    ]
    notes = [printable(str(fault)) for fault in report.warnings] + [DISCARDED] * report.discarded_tables
    if report.fail_on_warning and any(node.status == "warn" for node in report.nodes):
        notes.append("Warnings fail this run, because of --fail-on-warning.")
    return {
        "statuses": {status: PAST_TENSE[status] for status in WORST_FIRST},
        "notes": notes,
        "nodes": nodes,
        "owners": [
            {
                "name": printable(box.name),
                "column": box.column,
                "row": box.row,
                "parents": [(owners[parent.name], flows) for parent, flows in box.parents.items()],
            }
            for box in boxes
        ],
        "queries": list(queries),
        "moments": [_moment(at) for at in moments],
    }
