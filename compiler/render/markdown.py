"""A run's report for chat and for a CI summary. It has no tables or HTML, which chat does not draw."""

from collections.abc import Iterable, Iterator

from ..report import NodeResult, Report
from ..wording import counted, fence, listed, one_line, quoted, shorten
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
from .report import WORST_FIRST, notes, sample_table, totals
from .terminal import Terminal

# GitHub takes 65,536 characters in a comment. The rest is room for what a workflow adds.
MAX_MARKDOWN_BYTES = 60_000
_LINE_WIDTH = 200


def fitted(head: list[str], items: Iterable[str], total: int, noun: str, remedy: str) -> str:
    """The head, then as many of the `total` items as fit."""
    parts, room = [*head], MAX_MARKDOWN_BYTES - 300 - sum(len(line.encode()) for line in head)
    for done, item in enumerate(items):
        room -= len(item.encode()) + 1
        if room < 0:
            return "\n".join([*parts, f"\n{counted(total - done, f'more {noun}')} did not fit. {remedy}"])
        parts.append(item)
    return "\n".join(parts)


def render_markdown(report: Report) -> str:
    """Users' text stands only in code spans and blocks, where no tag, link or mention is live."""
    nodes = sorted(report.nodes, key=lambda node: WORST_FIRST.index(node.status))
    problems = [node for node in nodes if node.status in ("fail", "error", "warn")]
    head = [f"**sqlassay: {verdict(report)}.** {totals(report, Terminal())}".rstrip(), *_context(report)]
    return fitted(head, map(_problem, problems), len(problems), "problem", "The HTML report has them all.") + "\n"


def _context(report: Report) -> Iterator[str]:
    if report.origin:
        facts = ", ".join(f"{name} {quoted(value)}" for name, value in origin_facts(report).items())
        yield f"\nOf {facts}, at {moment(report.origin.started)}."
    for outcome, writes in writes_by_outcome(report).items():
        yield f"\n**{counted(len(writes), 'write')} {WRITE_OUTCOMES[outcome]}:** {listed(w.name for w in writes)}"
    yield from (f"\n{note}" for note in notes(report))


def _problem(node: NodeResult) -> str:
    message, description = readable_message(node), one_line(node.description or "")
    lines = [f"\n**{node.status.upper()}** {quoted(node.name)} at {quoted(node.place)}"]
    lines += [f"- {text}" for text in (description and quoted(description), message and quoted(message)) if text]
    lines += [f"- {text}" for text in (extent(node),) if text]
    if block := "\n".join(shorten(line, _LINE_WIDTH) for line in sample_table(node.sample or [], narrow=True)):
        lines += [f"- {sample_caption(node)}:", "", fence(block, 3), block, fence(block, 3)]
    return "\n".join(lines)
