"""A dialect's macros. Each is found by its name alone, in the last of the dialect's folders that defines it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any

from ..model import File
from ..names import Name, Table
from ..resources import DIALECTS
from . import Dialect, text, zones
from .environment import environment


@cache
def macros_in(folder: str) -> list[tuple[str, str]]:
    """The name of each macro in a folder, with its template."""
    return [
        (name, f"{folder}/{path.name}")
        for path in sorted((DIALECTS / folder).glob("*.sql.jinja"))
        for name in re.findall(r"(?m)^\{% macro (\w+)\(", path.read_text(encoding="utf-8"))
    ]


class Macros:
    """Templates reach it as `q`. A macro's result has no white space around it."""

    def __init__(self, dialect: Dialect, functions: Mapping[str, Any]) -> None:
        self._homes = {name: path for folder in dialect.folders for name, path in macros_in(folder)}
        self._globals = {**functions, "q": self}
        self._modules: dict[str, object] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._homes

    def __getattr__(self, name: str) -> Callable[..., str]:
        if not (path := self._homes.get(name)):
            raise AttributeError(name)
        if path not in self._modules:
            self._modules[path] = environment().get_template(path, globals=self._globals).module
        macro = getattr(self._modules[path], name)

        def trimmed(*arguments: Any, **keywords: Any) -> str:
            result: str = macro(*arguments, **keywords)
            return result.strip()

        setattr(self, name, trimmed)
        return trimmed


def text_functions(dialect: Dialect, timezone: str) -> dict[str, Any]:
    """What any template can call. These are the only ways in for users' names and values."""
    literal = cache(dialect.strings.literal)
    in_query = replace(dialect.strings, fragile=dialect.fragile_in_queries or dialect.strings.fragile).literal
    return {
        "name": cache(dialect.quote),
        "literal": literal,
        "literals": lambda texts: ", ".join(map(literal, texts)),
        "catalog_name": lambda name: literal(dialect.fold(name)),
        "query_literal": lambda sql: text.verbatim(in_query(text.as_written(dialect.layout.fit(sql)))),
        "dollar_quoted": text.dollar_quoted,
        "fit": dialect.layout.fit,
        "comment": text.comment,
        "heading": text.heading,
        "digest": text.digest,
        "variable": text.variable,
        "scratch": text.scratch,
        "sibling": lambda table, name: Table((*table.parts[:-2], Name(name))),
        "table_key": dialect.table_key,
        "is_file": lambda rows: isinstance(rows, File),
        "is_absolute": lambda path: bool(re.match(r"/|[A-Za-z]:/", path)),
        "timezone": timezone,
        "epoch": partial(zones.epoch, zone=timezone),
        "duration": zones.duration,
        "utc_offsets": zones.utc_offsets,
        "zone_name": lambda zone: dialect.zone_names.get(zone, zone),
    }
