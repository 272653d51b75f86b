"""Name what a piece of SQL means, wherever sqlglot might translate it into something with another meaning.

A node has several readings, from the most particular, such as `spark.dayname`, to the most general, `dayname`. The
first that the target's vocabulary lists says how to write it, or that it cannot be written. With none, sqlglot decides.
"""

from collections.abc import Iterator

from sqlglot import exp

from . import casts, clauses, numbers, texts, times
from .idiom import Idiom, Source, function_name


def readings(node: exp.Expr, source: Source) -> Iterator[Idiom]:
    name = function_name(node)
    listed = node.expressions if isinstance(node, exp.Anonymous) else []
    arguments = {f"arg{number}": value for number, value in enumerate(listed, 1)}
    yield Idiom(f"{source.dialect}.{name}", **arguments)
    for topic in (casts, numbers, texts, times, clauses):
        yield from topic.readings(node, source)
    yield Idiom(name, **arguments)
