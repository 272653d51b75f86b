"""Small pieces of the text that people read."""


def printable(text: str) -> str:
    """Data must not move the cursor or forge a line of the report."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def one_line(prose: str) -> str:
    return printable(" ".join(prose.split()))


def shorten(text: str, width: int | None) -> str:
    return text if width is None or len(text) <= width else text[: max(width - 3, 0)] + "..."


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
