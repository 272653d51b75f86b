"""A comparison of two plans, for a terminal and for a pull request's comment."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from ..compare.changes import RANKS, Change, Diff, Rank
from ..wording import counted, fence, listed, printable, quoted, shorten
from .markdown import fitted
from .terminal import Terminal

_TITLES = {"weakened": "Weakened", "review": "Needs review", "tightened": "Tightened", "neutral": "Neutral"}
_COUNTED = {"weakened": "weakened", "review": "to review", "tightened": "tightened", "neutral": "neutral"}
_COLOURS = {"weakened": "fail", "review": "warn", "tightened": "pass", "neutral": "dim"}
_LINE_COLOURS = {"-": "fail", "+": "pass", "@": "dim"}
_LINE_WIDTH = 200


def render_text(diff: Diff, terminal: Terminal) -> str:
    lines = []
    for rank in RANKS:
        lines += [terminal.paint(_TITLES[rank], _COLOURS[rank])] if diff.ranked(rank) else []
        for change, downstream in _with_downstream(diff, rank):
            file = terminal.paint(f"  {printable(change.file)}", "dim") if change.file else ""
            lines.append(f"  {_headline(change)}{file}")
            for finding in change.findings:
                lines.append(f"    {terminal.paint(finding.rank, _COLOURS[finding.rank])}: {finding.message}")
                lines += [render_lines(finding.lines, "      ", terminal)] if finding.lines else []
            lines += [terminal.paint(f"    {downstream}", "dim")] if downstream else []
        lines += [""] if diff.ranked(rank) else []
    return "\n".join([*lines, _totals(diff)])


def render_lines(lines: Iterable[str], indent: str, terminal: Terminal) -> str:
    """Lines of a unified diff."""
    shown = (shorten(printable(line.expandtabs(4)), _LINE_WIDTH).rstrip() for line in lines)
    roles = ((line, _LINE_COLOURS.get(line[:1])) for line in shown)
    return "\n".join(indent + (terminal.paint(line, role) if role else line) for line, role in roles)


def render_markdown(diff: Diff) -> str:
    """The totals are always complete. If the list is cut, it is the mildest changes that go."""
    head = [f"### sqlassay: {_totals(diff)}"]
    return fitted(head, _markdown_items(diff), len(diff.changes), "change", "`sqlassay diff` lists all.")


def _markdown_items(diff: Diff) -> Iterator[str]:
    for rank in RANKS:
        lines = [f"\n#### {_TITLES[rank]}\n"]
        for change, downstream in _with_downstream(diff, rank):
            lines.append(f"- {_headline(change)}" + (f" in {quoted(change.file)}" if change.file else ""))
            for finding in change.findings:
                lines.append(f"  - **{finding.rank}**: {finding.message}")
                if finding.lines:
                    block = render_lines(finding.lines, "    ", Terminal())
                    lines.append(f"    {fence(block, 3)}diff\n{block}\n    {fence(block, 3)}")
            yield "\n".join([*lines, f"  - {downstream}"] if downstream else lines)
            lines = []


def _with_downstream(diff: Diff, rank: Rank) -> Iterator[tuple[Change, str]]:
    """What lies downstream is said once, after the last of the changes that share it."""
    for _, group in groupby(diff.ranked(rank), lambda c: (c.owner, c.downstream, c.downstream_count)):
        *others, last = group
        yield from ((change, "") for change in others)
        yield last, f"downstream: {listed(last.downstream, last.downstream_count)}" if last.downstream else ""


def _headline(change: Change) -> str:
    if change.kind == "project":
        return "changed the project"
    was = f", formerly {quoted(change.old_name)}" if change.old_name and change.kind == "check" else ""
    return f"{change.action} {change.kind} {quoted(change.name)}{was}"


def _totals(diff: Diff) -> str:
    counts = [f"{count:,} {_COUNTED[rank]}" for rank in RANKS if (count := len(diff.ranked(rank)))]
    return f"{counted(len(diff.changes), 'change')}: {', '.join(counts)}" if counts else "No change."
