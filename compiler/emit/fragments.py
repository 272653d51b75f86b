"""The functions that templates call to get text of the user's as SQL."""

import hashlib
import posixpath
import re
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

from ..model import Dataset, File
from ..names import Name, Table
from ..plan.nodes import CheckNode, Node, Staging
from ..sql.comment_lines import refuse_false_comment_lines
from ..sql.mentions import evident_columns, scalar_columns
from ..sql.nesting import hides_bad_names, lift, renamed_ctes
from ..sql.openings import Opening, TableKey, open_each_once, with_distinct_columns
from ..sql.query import Query
from ..sql.text import Edit, apply_edits
from ..sql.translate import translate
from ..sql.wide_characters import without_wide_characters
from .dialect import Dialect
from .respelling import flattened, respelled
from .steps import arrange, is_loaded
from .zones import utc_offsets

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
    def __init__(self, dialect: Dialect, staging: Staging, timezone: str) -> None:
        self._dialect, self._staging, self._timezone = dialect, staging, timezone
        self._translated: dict[Query, Query] = {}
        self._stand_ins: dict[tuple[str, ...], str] = {}

    def for_templates(self) -> dict[str, Any]:
        dialect, literal = self._dialect, cache(self._dialect.strings.literal)
        in_query = replace(dialect.strings, fragile=dialect.fragile_in_queries or dialect.strings.fragile).literal
        return {
            "name": dialect.quote,
            "literal": literal,
            "literals": lambda texts: ", ".join(map(literal, texts)),
            "query_literal": lambda sql: in_query(restore_user_newlines(sql)).replace("\n", _USER_NEWLINE),
            "lift": lambda sql: lift(sql, dialect.sqlglot, _USER_NEWLINE),
            "hides_bad_names": hides_bad_names,
            "zone_name": lambda zone: dialect.zone_names.get(zone, zone),
            "catalog_name": lambda name: literal(dialect.fold(name)),
            "comment": comment,
            "anchor": anchor,
            "digest": digest,
            "dollar_quoted": dollar_quoted,
            "scratch": scratch,
            "is_loaded": is_loaded,
            "steps": lambda plan: arrange(plan, dialect.checks_per_step),
            "is_file": lambda rows: isinstance(rows, File),
            "is_absolute": lambda path: bool(posixpath.isabs(path) or re.match(r"[A-Za-z]:/", path)),
            "table_key": dialect.table_key,
            "names_hidden_column": self._names_hidden_column,
            "sibling": lambda table, name: Table((*table.parts[:-2], Name(name))),
            "timezone": self._timezone,
            "epoch": self._epoch,
            "utc_offsets": utc_offsets,
            "evident_columns": lambda query: evident_columns(self.translated(query)),
            "staged_as": self._staging.resolve,
            "scalar_columns": lambda query: scalar_columns(self.translated(query)),
            "inlined": self._inlined,
            "own_filter": self._own_filter,
            "user_sql": self._user_sql,
            "open_each_once": self._open_each_once,
            "with_distinct_columns": self._with_distinct_columns,
            "standing_in": self._standing_in,
            "stand_in_for": self._stand_in_for,
        }

    def _standing_in(self, relations: Mapping[Table, str], caller: Callable[[], str]) -> str:
        """Inside `{% call standing_in({table: relation}) %}`, user SQL reads the relation in place of the table."""
        outer = self._stand_ins
        self._stand_ins = outer | {self._dialect.table_key(table): relation for table, relation in relations.items()}
        try:
            return caller()
        finally:
            self._stand_ins = outer

    def _stand_in_for(self, table: Table) -> str | None:
        return self._stand_ins.get(self._dialect.table_key(table)) if self._stand_ins else None

    def _open_each_once(self, sql: str, others: Container[TableKey]) -> tuple[str, dict[str, Opening]]:
        dialect = self._dialect
        text, opened = open_each_once(restore_user_newlines(sql), others, dialect.sqlglot, dialect.table_key)
        return text.replace("\n", _USER_NEWLINE) if opened else sql, opened

    def _with_distinct_columns(self, sql: str) -> str:
        text = restore_user_newlines(sql)
        changed = with_distinct_columns(text, self._dialect.sqlglot)
        return sql if changed == text else changed.replace("\n", _USER_NEWLINE)

    def _names_hidden_column(self, nodes: Iterable[CheckNode]) -> bool:
        columns = (column for node in nodes for column in getattr(node.check.rule, "columns", ()))
        return any(column.text.lower() in self._dialect.hidden_columns for column in columns)

    def _inlined(self, query: Query, checked: Dataset | None) -> list[Dataset]:
        datasets = self._staging.with_inlined(self._staging.read_by(query, checked))
        return [d for d in datasets if d.storage == "inline" or (d.storage == "existing" and not is_loaded(d))]

    def translated(self, query: Query) -> Query:
        if query not in self._translated:
            translated = translate(query, self._dialect.sqlglot)
            if self._dialect.drops_comment_lines:
                refuse_false_comment_lines(translated)
            if self._dialect.wide_escape:
                translated = without_wide_characters(translated, self._dialect.wide_escape)
            self._translated[query] = respelled(translated, self._dialect)
        return self._translated[query]

    def _epoch(self, time: str) -> str:
        """Seconds since 1970 of an ISO time, which is in the project's zone unless it has its own."""
        moment = datetime.fromisoformat(time)
        elapsed = moment.replace(tzinfo=moment.tzinfo or ZoneInfo(self._timezone)) - datetime.fromtimestamp(0, UTC)
        return f"{Decimal(elapsed // timedelta(microseconds=1)).scaleb(-6).normalize():f}"

    def _resolve(self, table: Table, checked: Dataset | None) -> Dataset | None:
        """Like `Staging.resolve`, but a checked table's own name counts too."""
        staged = self._staging.resolve(table, checked)
        if staged or not checked or not isinstance(checked.rows, Table):
            return staged
        return checked if self._dialect.table_key(table) == self._dialect.table_key(checked.rows) else None

    def reads(self, query: Query, checked: Dataset) -> bool:
        return any(self._resolve(reference.table, checked) is checked for reference in query.references)

    def _own_filter(self, query: Query, checked: Dataset) -> str | None:
        """The condition of a query that only filters the checked rows, so that it can share their scan."""
        query = self.translated(query)
        is_own = query.plain_filter and self.reads(query, checked)
        return query.plain_filter.replace("\n", _USER_NEWLINE) if is_own and query.plain_filter else None

    def _user_sql(
        self,
        query: Query,
        checked: Dataset | None,
        stand_in: str | None = None,
        relation_of: Callable[[Dataset], str] = scratch,
    ) -> str:
        """The query as written or translated, with staged rows under the names that `relation_of` gives.

        `stand_in` is a relation to read in place of the checked dataset's.
        """
        query = self.translated(query)
        edits: list[Edit] = []
        if self._dialect.flat_ctes:
            identity = f"{query.text} {checked and checked.name} {stand_in}"
            edits += renamed_ctes(query, lambda name, number: _scratch_name(name, f"{identity} {number}"))
        ctes = {edit.start for edit in edits}  # one that reads itself may look like a table
        for reference in (reference for reference in query.references if reference.start not in ctes):
            resolve = self._resolve if stand_in else self._staging.resolve
            dataset = resolve(reference.table, checked)
            if dataset:
                relation: str | None = stand_in if stand_in and dataset is checked else relation_of(dataset)
            else:
                relation = self._stand_in_for(reference.table)
            if relation:
                own_name = self._dialect.quote(reference.table.parts[-1])
                needs_alias = reference.needs_alias or (relation.startswith("(") and not reference.has_alias)
                aliased = f"{relation} AS {own_name}" if needs_alias else relation
                edits.append(Edit(reference.start, reference.end, own_name if reference.in_column else aliased))
            elif self._dialect.parts_of(reference.table)[-1].text != reference.table.parts[-1].text:
                edits.append(Edit(reference.start, reference.end, flattened(reference, query, self._dialect)))
        text = apply_edits(query.text, edits).strip()
        return (text if query.is_condition else "\n" + text).replace("\n", _USER_NEWLINE)
