"""`--select` and `--exclude`, in pz's grammar."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from ..faults import UsageError, did_you_mean
from ..model import Dataset
from .graph import Graph
from .nodes import BuildNode, CheckNode, Node, WriteNode
from .order import reachable

# A node's name, or a dataset: sources, ephemeral pipelines and existing tables are no nodes, but can be named.
Vertex = str | Dataset

_ATOM = re.compile(r"(\+?)(?:(tag|source):)?([^+]+)(\+?)")


class Selector:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def nodes(self, expressions: Sequence[str]) -> set[str]:
        """White space is union; a comma, which binds tighter, is intersection."""
        found: set[Vertex] = set()
        for expression in expressions:
            for term in re.sub(r"\s*,\s*", ",", expression).split() or [""]:
                found |= set.intersection(*map(self._atom, term.split(",")))
        return {vertex for vertex in found if isinstance(vertex, str)}

    def _atom(self, atom: str) -> set[Vertex]:
        parsed = _ATOM.fullmatch(atom)
        if not parsed:
            raise UsageError(f"'{atom}' is not a selector. Write [+][tag:|source:]name[+], with * as a wildcard.")
        upstream, method, pattern, downstream = parsed.groups()
        labelled = list(self._labels(method))
        # Taking each piece at its first occurrence keeps a pattern with many stars from backtracking.
        first, *rest = map(re.escape, [pattern] if method == "tag" else pattern.split("*"))
        wanted = re.compile(
            first + "".join(f"(?>.*?{piece})" for piece in rest[:-1]) + "".join(f".*{p}" for p in rest[-1:])
        )
        matched = {vertex for label, vertex in labelled if wanted.fullmatch(label)}
        if not matched:
            hint = did_you_mean(pattern, (label for label, _ in labelled), "'sqlassay ls' lists the nodes.")
            raise UsageError(f"'{atom}' matches nothing (PZ0210). {hint}")
        found = set(matched)
        if upstream:
            found |= reachable(matched, self._parents.__getitem__)
        if downstream:
            found |= reachable(matched, self._children.__getitem__)
        return found | {name for vertex in found if isinstance(vertex, Dataset) for name in self._parts(vertex)}

    def _parts(self, dataset: Dataset) -> list[str]:
        nodes = [*self._graph.nodes_of[dataset], *self._made_for.get(dataset.name, ())]
        return [node.name for node in nodes if dataset.owns_target or not isinstance(node, WriteNode)]

    @cached_property
    def _made_for(self) -> dict[str | None, list[Node]]:
        found: dict[str | None, list[Node]] = {}
        for node in self._graph.nodes.values():
            found.setdefault(node.dataset.part_of, []).append(node)
        return found

    def _labels(self, method: str | None) -> Iterable[tuple[str, Vertex]]:
        for dataset, nodes in self._graph.nodes_of.items():
            if method == "source":
                yield from [(dataset.source, dataset)] if dataset.source else []
            elif method == "tag":
                yield from ((tag, dataset) for tag in dataset.tags)
                yield from ((tag, n.name) for n in nodes if isinstance(n, CheckNode) for tag in n.check.tags)
            else:
                yield dataset.name, dataset
                yield from ((node.name, dataset if isinstance(node, BuildNode) else node.name) for node in nodes)

    @cached_property
    def _parents(self) -> dict[Vertex, list[Vertex]]:
        """Where rows come from. Gates are left out: they carry no rows."""
        graph = self._graph
        parents: dict[Vertex, list[Vertex]] = {}
        for dataset, nodes in graph.nodes_of.items():
            parents[dataset] = [parent for parent in graph.lineage.reads[dataset] if parent in graph.nodes_of]
            for node in (graph.nodes[declared.name] for declared in nodes):
                parents[node.name] = [dataset]
                if isinstance(node, BuildNode) or dataset.storage == "existing":
                    parents[dataset] += [_origin(graph.nodes[name]) for name in node.needs + node.after]
        return parents

    @cached_property
    def _children(self) -> dict[Vertex, list[Vertex]]:
        children: dict[Vertex, list[Vertex]] = {vertex: [] for vertex in self._parents}
        for vertex, parents in self._parents.items():
            for parent in parents:
                children[parent].append(vertex)
        return children


def _origin(node: Node) -> Vertex:
    return node.name if isinstance(node, WriteNode) and not node.dataset.owns_target else node.dataset
