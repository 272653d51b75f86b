"""An environment's `schemas`, applied to every table that a project names, in YAML or in SQL."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any

from sqlglot import exp

from ..faults import Code, Fault, Faults, Place, did_you_mean, refusal
from ..model import Dataset, Project
from ..names import Name, Table, staging_table
from ..sql.query import Query, as_identifier
from ..sql.reading import reading_calls
from ..sql.text import Edit
from .yaml_tree import Node

Schema = tuple[Name, ...]

_NAMING_FUNCTIONS = ("identifier", "to_regclass", "object_id")  # each takes a table's name as text


def with_schemas(project: Project, schemas: Node, is_whole: bool, faults: Faults) -> Project:
    """Unless `is_whole`, the project is one file of a larger one, whose other files may use a mapping."""
    if not schemas.entries():
        return project
    mapper = _Mapper(schemas, project.datasets, faults)
    mapped: Project = mapper.anything(project)
    if is_whole and not faults.has_errors:
        mapper.report_unused()
    return mapped


def _folded(parts: Sequence[Name]) -> tuple[str, ...]:
    return tuple(part.text.lower() for part in parts)


class _Mapper:
    def __init__(self, schemas: Node, datasets: Sequence[Dataset], faults: Faults) -> None:
        self._faults = faults
        # Letter case is ignored even in quotes: a name that slipped through would be another environment's table.
        self._entries: dict[tuple[str, ...], tuple[Node, Node]] = {}
        for key, value in schemas.entries():
            first, _ = self._entries.setdefault(_folded(Table.parse(key.text).parts), (key, value))
            if first is not key:
                faults.error(Code.SHAPE, key.place, f"'{first.text}' is mapped already", "Remove one of the two.")
        self._staged = {_folded(staging_table(d.staged_as).parts) for d in datasets if d.staged_as}
        self._own_staged: set[tuple[str, ...]] = set()
        self._used: set[tuple[str, ...]] = set()
        self._seen: set[str] = set()
        self._done: dict[int, Any] = {}

    def anything(self, value: Any) -> Any:
        """A part of the model. Looking into every field means that no new one can be forgotten."""
        if isinstance(value, Table):
            schema = self._schema_of(value.parts)
            return Table((*schema, value.parts[-1])) if schema else value
        if isinstance(value, tuple):
            items = tuple(map(self.anything, value))
            return value if all(new is old for new, old in zip(items, value, strict=True)) else items
        if isinstance(value, Name | Place | Fault | type) or not is_dataclass(value):
            return value
        if id(value) not in self._done:
            outer = self._own_staged
            if isinstance(value, Dataset):
                aliases = map(_folded, (alias.parts for alias in value.aliases if alias != _target(value)))
                self._own_staged = outer | {alias for alias in aliases if alias[0] == "staging"}
            self._done[id(value)] = self._query(value) if isinstance(value, Query) else self._fields(value)
            self._own_staged = outer
        return self._done[id(value)]

    def _fields(self, value: Any) -> Any:
        old = {field.name: getattr(value, field.name) for field in fields(value)}
        changed = {name: new for name in old if (new := self.anything(old[name])) is not old[name]}
        return replace(value, **changed) if changed else value

    def _schema_of(self, parts: Sequence[Name]) -> Schema | None:
        """What stands for the schema of this table, if anything does. A catalog stays unless the mapping has one."""
        folded = _folded(parts)
        if len(parts) < 2 or folded in self._staged or folded in self._own_staged:
            return None
        self._seen.add(parts[-2].text)
        key = next((key for key in (folded[-3:-1], folded[-2:-1]) if key in self._entries), None)
        if key is None:
            self._refuse_doubt(parts)
            return None
        self._used.add(key)
        written = self._entries[key][1]
        new = Table.parse(written.text).parts
        schema = (*parts[: -1 - max(len(key), len(new))], *new)
        if _folded((*schema, parts[-1])) in self._staged:
            message = f"with this mapping, the table '{Table(tuple(parts))}' would be taken for a pipeline's rows"
            self._faults.error(Code.SAME_TARGET, written.place, message, "Map it to another schema.")
        return schema

    def _refuse_doubt(self, parts: Sequence[Name]) -> None:
        for folded, (key, _) in self._entries.items() if len(parts) == 2 else ():
            if folded[-1] == parts[0].text.lower():
                message = f"'{Table(tuple(parts))}' has no catalog, so it may or may not be in '{key.text}'"
                remedy = f"Map '{parts[0]}' too, or write the table's catalog."
                self._faults.error(Code.REFERENCE, key.place, message, remedy)

    def _query(self, query: Query) -> Query:
        edits = []
        for identifiers in _qualified_names(query):
            parts = [Name(part.name, exact=bool(part.args.get("quoted"))) for part in identifiers]
            if schema := self._schema_of(parts):
                start, end = identifiers[0].meta["start"], identifiers[-2].meta["end"] + 1
                # BigQuery's quotes can hold several parts, as in `sales.orders`.
                rest = parts[-1:] if identifiers[-1].meta.get("start", end) < end else []
                edits.append(Edit(start, end, ".".join(as_identifier(n, query.dialect) for n in (*schema, *rest))))
        with self._faults.collecting():
            self._refuse_names_in_text(query)
            return query.edited(set(edits))
        return query

    def _refuse_names_in_text(self, query: Query) -> None:
        casts = (cast for cast in query.tree.find_all(exp.Cast) if cast.to.name.lower() == "regclass")
        calls = (call for call in query.tree.find_all(exp.Anonymous) if call.name.lower() in _NAMING_FUNCTIONS)
        for holder in (*reading_calls(query), *casts, *calls, *query.tree.find_all(exp.DynamicIdentifier)):
            for text in holder.find_all(exp.Literal, exp.RawString):
                for schema in (folded[-1] for folded in self._entries):
                    if re.search(rf"""(?i)(?<![\w$]){re.escape(schema)}["`\]]?\.""", text.name):
                        message = f"this text names the schema '{schema}', and an environment cannot map it there"
                        remedy = "Name the table outside quotes, or take its schema from a var()."
                        raise refusal(Code.REFERENCE, query.place_of(text), message, remedy)

    def report_unused(self) -> None:
        """A misspelt mapping would send checks and writes to another environment's tables."""
        for folded, (key, _) in self._entries.items():
            if folded not in self._used:
                suggestion = did_you_mean(key.text, sorted(self._seen), "Write the schema in the tables' names.")
                self._faults.error(Code.REFERENCE, key.place, f"no name has the schema '{key.text}'", suggestion)


def _target(dataset: Dataset) -> object:
    """A job's table is one of its aliases, and may really be in a schema called `staging`."""
    return dataset.writes[0].target if dataset.owns_target and dataset.writes else None


def _qualified_names(query: Query) -> Iterator[list[exp.Expr]]:
    """The parts of each table, function and type that has a schema. The last part is its own name."""
    tables = {(table.db.lower(), table.name.lower()) for table in query.tree.find_all(exp.Table)}
    for node in query.tree.find_all(exp.Table, exp.Column, exp.Dot):
        parts: list[exp.Expr] = []
        if isinstance(node, exp.Table) and node.db:
            parts = list(node.parts)
        elif isinstance(node, exp.Column) and node.db and (node.db.lower(), node.table.lower()) in tables:
            parts = list(node.parts[:-1])  # otherwise it is a struct's field
        elif isinstance(node, exp.Dot) and (
            isinstance(node.expression, exp.Anonymous) or isinstance(node.parent, exp.DataType)
        ):
            parts = [*(node.this.flatten() if isinstance(node.this, exp.Dot) else [node.this]), node.expression]
        if parts and all(isinstance(part, exp.Identifier) and "start" in part.meta for part in parts[:-1]):
            yield parts
