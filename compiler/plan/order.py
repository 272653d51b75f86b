"""Graph algorithms. All are linear and none recurses, since a chain can be thousands long."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def reachable(starts: Iterable[T], edges: Callable[[T], Iterable[T]]) -> set[T]:
    found = set(starts)
    pending = list(found)
    while pending:
        for other in edges(pending.pop()):
            if other not in found:
                found.add(other)
                pending.append(other)
    return found


def strong_components(vertices: Iterable[T], edges: Callable[[T], Iterable[T]]) -> Iterator[list[T]]:
    """Tarjan's algorithm: groups that all reach each other, each after the groups that it points to.

    Without cycles this is a topological order that stays as close to the given order as it can.
    """
    index: dict[T, int] = {}
    low: dict[T, int] = {}  # only for vertices whose group is still open
    stack: list[T] = []
    path: list[tuple[T, Iterator[T], int]] = []

    def enter(vertex: T) -> None:
        index[vertex] = low[vertex] = len(index)
        path.append((vertex, iter(edges(vertex)), len(stack)))
        stack.append(vertex)

    for root in vertices:
        if root not in index:
            enter(root)
        while path:
            vertex, others, height = path[-1]
            for other in others:
                if other not in index:
                    enter(other)
                    break
                if other in low:
                    low[vertex] = min(low[vertex], index[other])
            else:
                path.pop()
                if low[vertex] < index[vertex]:
                    low[path[-1][0]] = min(low[path[-1][0]], low[vertex])
                    continue
                group, stack[height:] = stack[height:], []
                for member in group:
                    del low[member]
                yield group
