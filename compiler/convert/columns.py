"""What a dbt project knows of its columns: what it declares, and what `dbt docs generate` found in the database."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from sqlglot.dialects.dialect import NormalizationStrategy

from ..column_types import Kind
from ..dialect import load_dialect
from ..drafted_settings import Receiver
from ..names import Name, Table
from ..resources import dialect_names
from ..sql.query import sql_dialect
from ..type_names import declarable_kind, usual_kind
from .declared import Subject
from .outcome import NotConvertibleError
from .project import DbtProject, mapping
from .relations import Relations
from .sql import name_of


@dataclass(frozen=True)
class KnownColumn:
    declared_name: Name | None = None
    declared_type: str = ""
    built_name: Name | None = None  # where its letter case matters
    built_type: str = ""

    @property
    def type(self) -> str:
        return self.built_type or self.declared_type


class Columns:
    def __init__(self, project: DbtProject, relations: Relations, subjects: Iterable[Subject], into: Receiver) -> None:
        dialect = self._dialect = into.dialect
        self._into = into
        self._ignores_case = sql_dialect(dialect).normalization_strategy == NormalizationStrategy.CASE_INSENSITIVE
        self._declared: dict[Table, dict[str, KnownColumn]] = {}
        self._known: dict[Table, dict[str, KnownColumn]] = {}
        self._built: dict[str, list[dict[str, Any]]] = {}
        for section in ("nodes", "sources"):
            for entry in map(mapping, mapping(project.catalog.get(section)).values()):
                self._built.setdefault(str(mapping(entry.get("metadata")).get("name")).lower(), []).append(entry)
        for subject in subjects:
            for column in (column for column in subject.columns if column.text_of("data_type")):
                try:
                    table = subject.relation().table
                except NotConvertibleError:
                    break
                name = name_of(relations.name_in(column), subject.quotes(column), dialect)
                known = KnownColumn(name, column.text_of("data_type") or "")
                self._declared.setdefault(table, {})[name.text.lower()] = known

    def of(self, table: Table) -> dict[str, KnownColumn]:
        """By their names in lower case."""
        if table not in self._known:
            known = self._known[table] = dict(self._declared.get(table, {}))
            for text, column in self._in_catalog(table).items():
                name = None if self._ignores_case else name_of(text, True, self._dialect)
                type_ = str(mapping(column).get("type") or "")
                known[text.lower()] = replace(known.get(text.lower(), KnownColumn()), built_name=name, built_type=type_)
        return self._known[table]

    def named(self, table: Table, name: str | None) -> KnownColumn:
        return self.of(table).get(Name.parse(name or "").text.lower(), KnownColumn())

    def kind_of(self, type_name: str) -> Kind | None:
        """None unless every target can declare it."""
        is_ours = self._dialect in dialect_names()
        kind = declarable_kind(type_name, load_dialect(self._dialect)) if is_ours else usual_kind(type_name)
        return kind if self._into.can_declare(kind) else None

    def to_declare(self, table: Table) -> list[tuple[KnownColumn, Kind]]:
        """Those with a `data_type`, unless the catalog shows that it is out of date."""
        if self._dialect not in dialect_names():
            return []
        is_built, found = bool(self._in_catalog(table)), []
        for column in self.of(table).values():
            kind = self.kind_of(column.declared_type)
            if kind and (not is_built or kind == self.kind_of(column.built_type)):
                found.append((column, kind))
        return found

    def _in_catalog(self, table: Table) -> dict[str, Any]:
        wanted = [part.text.lower() for part in table.parts]

        def is_meant(entry: dict[str, Any]) -> bool:
            parts = [str(mapping(entry.get("metadata")).get(key)).lower() for key in ("database", "schema", "name")]
            return parts[-len(wanted) :] == wanted

        entries = filter(is_meant, self._built.get(wanted[-1], ()))
        found = [mapping(entry.get("columns")) for entry in entries]  # a source may be a model's table too
        return found[0] if found and all(columns == found[0] for columns in found) else {}
