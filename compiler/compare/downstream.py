"""The pipelines and writes that a node's rows reach."""

from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from operator import or_

from ..plan.order import strong_components
from .meaning import location, name
from .snapshot import Entry, Snapshot


class Downstream:
    """Each set of nodes is an integer with a bit for each, so that a long chain stays quick."""

    def __init__(self, plan: Snapshot) -> None:
        flow = [entry for entry in plan.entries.values() if entry.kind != "check"]
        self._builds = {entry.owner: entry for entry in flow if entry.kind == "build"}
        # A job's build and its write go by one name.
        self._labels = list(dict.fromkeys(map(_label, flow)))
        bits = {label: 1 << index for index, label in enumerate(self._labels)}
        children: dict[str, list[str]] = defaultdict(list)
        self._readers: dict[str | None, int] = defaultdict(int)
        for entry in flow:
            for parent in entry.depends_on:
                children[parent].append(entry.name)
        self._below: dict[str, int] = {}
        own = {entry.name: bits[_label(entry)] for entry in flow}
        for group in strong_components(own, children.__getitem__):
            reached = (own[child] | self._below.get(child, 0) for parent in group for child in children[parent])
            below = reduce(or_, reached, 0)
            self._below |= dict.fromkeys(group, below)
        for entry in flow:
            for rows in entry.reads:
                for key in {rows, name(rows)}:  # a file or a table
                    self._readers[key] |= own[entry.name] | self._below[entry.name]

    def of(self, entry: Entry) -> int:
        if entry.kind == "check" and "rows" in entry.definition:
            return self._readers.get(location(entry.definition["rows"]), 0)
        start = self._builds.get(entry.owner) if entry.kind == "check" else entry
        return self._below[start.name] if start else 0

    def labels(self, nodes: int) -> Iterator[str]:
        """In execution order."""
        while nodes:
            lowest = nodes & -nodes
            yield self._labels[lowest.bit_length() - 1]
            nodes ^= lowest


def _label(entry: Entry) -> str:
    return entry.owner if entry.kind == "build" else entry.name
