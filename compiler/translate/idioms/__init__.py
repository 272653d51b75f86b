"""Name what a piece of SQL means, wherever sqlglot might translate it into something with another meaning.

A node has several readings, from the most particular to the most general. The first that the target's vocabulary
lists says how to write it, or that it cannot be written. A node with none of them is left to sqlglot.
"""

from collections.abc import Iterator

from sqlglot import exp

from . import casts, clauses, numbers, texts, times
from .idiom import Idiom, Source


def readings(node: exp.Expr, source: Source) -> Iterator[Idiom]:
    for topic in (casts, numbers, texts, times, clauses):
        yield from topic.readings(node, source)
    yield Idiom(node.key)
