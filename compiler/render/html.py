"""A run's report as one page that needs no network. Users' text reaches it as JSON, which page/ shows as text."""

import json
import math
from base64 import b64encode
from collections import defaultdict
from datetime import UTC, datetime
from hashlib import sha256
from html import escape
from itertools import count
from pathlib import Path
from string import Template
from typing import Any

from ..report import PastRun, Report
from ..wording import printable
from .explaining import (
    WRITE_OUTCOMES,
    extent,
    moment,
    origin_facts,
    readable_message,
    sample_caption,
    verdict,
    writes_by_outcome,
)
from .labels import labels
from .layout import lay_out
from .report import PAST_TENSE, WORST_FIRST, notes, render_report, sample_cells
from .terminal import Terminal

_PAGE = Path(__file__).with_name("page")
_SCRIPTS = ("common.js", "graph.js", "trend.js", "list.js", "header.js", "main.js")


def render_html(report: Report) -> str:
    """ASCII, so that it is right in any stream."""
    style, script = _asset("style.css"), "\n".join(map(_asset, _SCRIPTS))
    facts = origin_facts(report)
    subject = " ".join(facts[name] for name in ("project", "environment") if name in facts)
    page = Template(_asset("page.html")).substitute(
        verdict=verdict(report),
        subject=escape(printable(subject or "sqlassay report")),
        status=report.status,
        written=moment(report.origin.started if report.origin else datetime.now(UTC)),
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


def _past_run(run: PastRun, at: int) -> list[object]:
    figures = [run.measured, run.expected_min, run.expected_max]
    finite = [figure if figure is not None and math.isfinite(figure) else None for figure in figures]
    return [at, WORST_FIRST.index(run.status), run.failures, int(run.by_name), *finite * (figures != [None] * 3)]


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
            "message": printable(readable_message(node)),
            "extent": extent(node),
            "seconds": node.seconds,
            "description": (node.description or "").strip(),
            "place": printable(node.place),
            "owner": owners[node.owner],
            "after": [positions[name] for name in node.depends_on if name in positions],
            "sample": sample_cells(node.sample or []),
            "caption": sample_caption(node),
            "sql": queries[node.sql or ""],
            "past": [_past_run(run, moments[run.at]) for run in report.history.get(node.name, ())],
        }
        for node in report.nodes
    ]
    return {
        "statuses": {status: PAST_TENSE[status] for status in WORST_FIRST},
        "origin": {name: printable(value) for name, value in origin_facts(report).items()},
        "writes": [
            (outcome, WRITE_OUTCOMES[outcome], [positions[node.name] for node in writes])
            for outcome, writes in writes_by_outcome(report).items()
        ],
        "notes": [*(printable(str(fault)) for fault in report.warnings), *notes(report)],
        "nodes": nodes,
        "owners": [
            {
                "name": printable(box.name),
                "label": label,
                "column": box.column,
                "row": box.row,
                "parents": [(owners[parent.name], flows) for parent, flows in box.parents.items()],
            }
            for box, label in zip(boxes, labels([printable(box.name) for box in boxes]), strict=True)
        ],
        "queries": list(queries),
        "moments": [moment(at) for at in moments],
    }
