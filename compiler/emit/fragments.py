"""The functions that templates call to get text of the user's as SQL."""

import hashlib
import posixpath
import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from ..model import Dataset, File
from ..names import Name, Table
from ..plan.nodes import CheckNode, Node, Staging
from ..sql.query import Query
from ..sql.text import Edit, apply_edits
from ..sql.translate import translate
from .dialect import Dialect
from .steps import is_loaded

# Stands for a line break of the user's while templates indent, so that none is indented inside a string.
_USER_NEWLINE = "\0"

_LINE_BREAKING = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")


def restore_user_newlines(sql: str) -> str:
    """User SQL starts a line of its own, so it needs none of ours before it."""
    return re.sub(f"(?:\n *)?{_USER_NEWLINE}", "\n", sql) if _USER_NEWLINE in sql else sql


def comment(text: str) -> str:
    return "-- " + _LINE_BREAKING.sub(" ", text).strip()


def anchor(node: Node) -> str:
    return comment(f"{node.name} ({node.kind}, {node.place.file.path})")


def digest(text: str) -> str:
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()[:16]


def dollar_quoted(body: str, tag: str) -> str:
    while f"${tag}$" in body + "$":
        tag += "_"
    return f"${tag}${body}${tag}$"


def indent(text: str, width: int) -> str:
    return text.replace("\n", "\n" + " " * width)


@cache
def _scratch_name(name: str, identity: str) -> str:
    # The digest keeps names apart that agree in their readable part or that an engine would cut.
    return f"sqlassay_{re.sub(r'[^a-z0-9]+', '_', name.lower())[:30].strip('_')}_{digest(identity)[:10]}"


def scratch(dataset: Dataset) -> str:
    """The name of the table, view or CTE that holds a dataset's rows."""
    origin = dataset.rows if isinstance(dataset.rows, File) else dataset.staged_as
    return _scratch_name(dataset.name, f"{dataset.name} {dataset.storage} {origin}")


class Fragments:
    def __init__(self, dialect: Dialect, staging: Staging) -> None:
        self._dialect, self._staging = dialect, staging
        self._translated: dict[Query, Query] = {}

    def for_templates(self) -> dict[str, Callable[..., Any]]:
        dialect = self._dialect
        return {
            "name": dialect.quote,
            "literal": dialect.literal,
            "literals": lambda texts: ", ".join(map(dialect.literal, texts)),
            "catalog_name": lambda name: dialect.literal(dialect.fold(name)),
            "comment": comment,
            "anchor": anchor,
            "digest": digest,
            "dollar_quoted": dollar_quoted,
            "scratch": scratch,
            "is_loaded": is_loaded,
            "is_file": lambda rows: isinstance(rows, File),
            "is_absolute": lambda path: bool(posixpath.isabs(path) or re.match(r"[A-Za-z]:/", path)),
            "table_key": dialect.table_key,
            "names_hidden_column": self._names_hidden_column,
            "sibling": lambda table, name: Table((*table.parts[:-2], Name(name))),
            "inlined": self._inlined,
            "own_filter": self._own_filter,
            "user_sql": self._user_sql,
        }

    def _names_hidden_column(self, nodes: Iterable[CheckNode]) -> bool:
        columns = (column for node in nodes for column in getattr(node.check.rule, "columns", ()))
        return any(column.text.lower() in self._dialect.hidden_columns for column in columns)

    def _inlined(self, query: Query, checked: Dataset | None) -> list[Dataset]:
        datasets = self._staging.with_inlined(self._staging.read_by(query, checked))
        return [d for d in datasets if d.storage == "inline" or (d.storage == "existing" and not is_loaded(d))]

    def translated(self, query: Query) -> Query:
        if query not in self._translated:
            self._translated[query] = translate(query, self._dialect.sqlglot)
        return self._translated[query]

    def _own_filter(self, query: Query, checked: Dataset) -> str | None:
        """The condition of a query that only filters the checked rows, so that it can share their scan."""
        query = self.translated(query)
        if not query.plain_filter:
            return None
        table = query.references[0].table
        staged = self._staging.resolve(table, checked)
        is_own = staged is checked if staged else isinstance(checked.rows, Table) and table == checked.rows
        return query.plain_filter.replace("\n", _USER_NEWLINE) if is_own else None

    def _user_sql(self, query: Query, checked: Dataset | None, stand_in: str | None = None) -> str:
        """The query as written or translated, with staged rows under their scratch names.

        `stand_in` names a relation to read in place of the checked dataset's.
        """
        query = self.translated(query)
        edits = []
        for reference in query.references:
            if dataset := self._staging.resolve(reference.table, checked):
                own_name = self._dialect.quote(reference.table.parts[-1])
                relation = stand_in if stand_in and dataset is checked else scratch(dataset)
                aliased = f"{relation} AS {own_name}" if reference.needs_alias else relation
                edits.append(Edit(reference.start, reference.end, own_name if reference.in_column else aliased))
        return ("\n" + apply_edits(query.text, edits).strip()).replace("\n", _USER_NEWLINE)
