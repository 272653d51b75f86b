"""Short labels for long names, which keep the parts that tell the names apart."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, groupby

_WIDTH = 24  # the characters that fit a box of the graph
_PART = re.compile(r"[^._ /-]{1,10}[._ /-]?|[._ /-]")


def labels(names: Sequence[str]) -> list[str]:
    parted = [_PART.findall(name) for name in names]
    followers: dict[str, set[str]] = defaultdict(set)
    for parts in parted:
        for before, part in zip(accumulate(parts, initial=""), [*parts, ""], strict=True):
            followers[before].add(part)
    return [
        name if len(name) <= _WIDTH else _label(parts, followers) for name, parts in zip(names, parted, strict=True)
    ]


def _label(parts: list[str], followers: dict[str, set[str]]) -> str:
    """Where names part ways counts most, the last such place first; then a name's end."""
    forks = [len(followers[before]) > 1 for before in accumulate(parts[:-1], initial="")]
    kept: set[int] = set()
    for index in sorted(range(len(parts)), key=lambda index: (forks[index], index), reverse=True)[:_WIDTH]:
        if len(_joined(parts, kept | {index})) <= _WIDTH:
            kept.add(index)
    return _joined(parts, kept)


def _joined(parts: list[str], kept: set[int]) -> str:
    runs = groupby(range(len(parts)), kept.__contains__)
    return "".join("".join(parts[index] for index in run) if is_kept else "\u2026" for is_kept, run in runs)
