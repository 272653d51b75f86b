"""A manual job runs only where a selector names it, or one of its nodes."""

import re
from collections.abc import Sequence

from .graph import Graph


def unnamed_manual_nodes(graph: Graph, select: Sequence[str]) -> set[str]:
    """A tag, a wildcard or a `+` does not name it."""
    words = set(re.findall(r"[^\s,+]+", " ".join(select)))
    job_of = {node.name: (node.dataset.set_aside_from or node.dataset).job for node in graph.nodes.values()}
    named = {job_of[word] for word in words if word in job_of}
    return {node.name for node in graph.nodes.values() if node.dataset.manual and job_of[node.name] not in named}
