"""Small pieces of the text that people read."""

import re
from collections.abc import Iterable

_LISTED = 10


def printable(text: str) -> str:
    """Data must not move the cursor or forge a line of the report."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def one_line(prose: str) -> str:
    return printable(" ".join(prose.split()))


def shorten(text: str, width: int | None) -> str:
    return text if width is None or len(text) <= width else text[: max(width - 3, 0)] + "..."


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quoted(value: object) -> str:
    """A code span: it reads well in a terminal, and in Markdown no tag, link or @mention is live inside one."""
    text = shorten(printable(str(value)), 200)
    if not text.strip() or text != text.strip():
        text = f"'{text}'"
    return f"{fence(text)} {text} {fence(text)}" if "`" in text else f"`{text}`"


def fence(text: str, at_least: int = 1) -> str:
    """More backticks than the text has in a row."""
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])


def listed(values: Iterable[object], total: int = 0) -> str:
    """The first few, of `total` if there are more than were given."""
    items = list(values)
    rest = max(total, len(items)) - min(len(items), _LISTED)
    return ", ".join(map(quoted, items[:_LISTED])) + (f" and {counted(rest, 'other')}" if rest else "")
