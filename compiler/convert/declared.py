"""Find every test of a dbt project, as it is written."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import PurePosixPath
from typing import Any

from ..faults import Code, Place
from ..read.yaml_tree import Node
from .outcome import Kind, NotConvertibleError
from .project import DbtProject, folders_of, mapping
from .relations import SECTIONS, Relations, own_settings
from .sql import Relation
from .values import as_list, dbt_mapping, dbt_value

_TEST_KEYS = ("data_tests", "tests")
_NEAR_KEYS = {*_TEST_KEYS, "test", "data_test", "data-tests", "datatests"}


@dataclass(frozen=True)
class Subject:
    """A model, a version of one, a seed, a snapshot or a source's table."""

    label: str
    relation: Callable[..., Relation]
    entry: Node
    holder: Node  # of the tests that are about no one column
    columns: tuple[Node, ...]
    quotes_columns: bool = False
    is_source: bool = False
    version: Node | None = None

    def quotes(self, column: Node) -> bool:
        own = dbt_value(column.get("quote"))
        return self.quotes_columns if own is None else bool(own)


@dataclass(frozen=True)
class Generic:
    place: Place
    subject: Subject
    node: Node
    folders: tuple[str, ...]
    column: Node | None = None


@dataclass(frozen=True)
class Singular:
    place: Place
    folders: tuple[str, ...]
    patch: Node = field(default_factory=Node.empty)


@dataclass(frozen=True)
class SourceFreshness:
    place: Place
    subject: Subject
    limits: dict[str, Any]  # `warn_after`, `error_after` and `filter`
    loaded_at: Any


@dataclass(frozen=True)
class Contract:
    place: Place
    subject: Subject


@dataclass(frozen=True)
class Constraint:
    place: Place
    subject: Subject
    node: Node
    column: Node | None
    is_enforced: bool


@dataclass(frozen=True)
class LeftOut:
    place: Place
    kind: Kind
    test: str
    subject: str
    reason: str


Declared = Generic | Singular | SourceFreshness | Contract | Constraint | LeftOut


class Finder:
    def __init__(self, project: DbtProject, relations: Relations) -> None:
        self._project, self._relations = project, relations
        self._read: set[Node] = set()

    def tests(self) -> Iterator[Declared]:
        for document in self._project.properties:
            if self._project.is_wanted(document.file.path):
                yield from self._in_document(document)
        patches = {e.text_of("name"): e for d in self._project.properties for e in d.section("data_tests").each()}
        for path, folders in self._project.find("tests", ".sql"):
            is_singular = folders[:1] not in (("generic",), ("fixtures",)) and self._project.is_wanted(path)
            if is_singular and (file := self._project.text(path)):
                yield Singular(file.place(), folders, patches.get(PurePosixPath(path).stem, Node.empty()))

    def subjects(self) -> Iterator[Subject]:
        """Also those whose tests were not asked for."""
        return (subject for subjects in self._subjects.values() for subject, _ in subjects)

    @cached_property
    def _subjects(self) -> dict[Node, list[tuple[Subject, Node | None]]]:
        """Those of each property file, with the source of one that is a source's table."""
        return {document: list(self._subjects_in(document)) for document in self._project.properties}

    def _subjects_in(self, document: Node) -> Iterator[tuple[Subject, Node | None]]:
        for entry in (entry for section in SECTIONS for entry in self._named(document.section(section))):
            yield from ((subject, None) for subject in self._model(entry))
        for source in self._named(document.section("sources")):
            yield from ((self._source(source, table), source) for table in self._named(source.section("tables")))

    def _in_document(self, document: Node) -> Iterator[Declared]:
        for subject, source in self._subjects[document]:
            yield from self._of_subject(subject)
            yield from self._freshness(source, subject) if source else self._contract(subject)
        for entry in document.section("unit_tests").each():
            reason = "it tests a model's SQL on made-up rows, and a check tests data"
            yield LeftOut(entry.place, "unit test", entry.text_of("name") or "", entry.text_of("model") or "", reason)
        for key, section in document.fields.items():
            if key.lower().rstrip("s") + "s" in (*SECTIONS, "sources", "analyses"):
                yield from self._misplaced(section, key)

    def _named(self, entries: Node) -> Iterator[Node]:
        for entry in entries.each():
            if entry.text_of("name"):
                yield entry
            elif self._project.is_wanted(entry.file.path):
                suggestion = "Start each with '- name:', as dbt requires."
                self._project.faults.error(Code.SHAPE, entry.place, "this entry has no name", suggestion)

    def _model(self, entry: Node) -> Iterator[Subject]:
        name, columns = self._relations.name_in(entry), tuple(self._named(entry.section("columns")))
        quotes = dbt_value(entry.get("quote_columns")) is True
        subject = Subject(name, partial(self._relations.ref, name), entry, entry, columns, quotes)
        if not (versions := entry.section("versions").each()):
            yield subject
        for version in versions:
            number, listed = version.text_of("v"), version.section("columns").each()
            choice = next((dbt_mapping(item) for item in listed if "name" not in item.fields), {})
            include, exclude = choice.get("include", "*"), as_list(choice.get("exclude"))
            kept = [c for c in columns if include in ("*", "all") or c.text_of("name") in as_list(include)]
            own = [c for c in kept if c.text_of("name") not in exclude] + [c for c in listed if c.text_of("name")]
            versioned = replace(
                subject, label=f"{name}_v{number}", relation=partial(subject.relation, v=number), version=version
            )
            yield replace(versioned, holder=version if any(map(version.get, _TEST_KEYS)) else entry, columns=tuple(own))

    def _source(self, source: Node, table: Node) -> Subject:
        names = [self._relations.name_in(entry) for entry in (source, table)]
        quoting = mapping(own_settings(source).get("quoting")) | mapping(own_settings(table).get("quoting"))
        relation, columns = partial(self._relations.source, *names), tuple(self._named(table.section("columns")))
        return Subject(".".join(names), relation, table, table, columns, quoting.get("column") is True, is_source=True)

    def _freshness(self, source: Node, subject: Subject) -> Iterator[SourceFreshness]:
        table = subject.entry
        path = (*folders_of(source), *map(self._relations.name_in, (source, table)))
        levels = [self._project.config("sources", path), own_settings(source), own_settings(table)]
        limits: dict[str, Any] = {}
        loaded_at = None
        for level in levels:
            own = level.get("freshness", {})
            limits = limits | own if isinstance(own, dict) else {}
            loaded_at = None if level.get("loaded_at_query") else level.get("loaded_at_field", loaded_at)
        if any(mapping(limits.get(key)).get("count") is not None for key in ("warn_after", "error_after")):
            yield SourceFreshness(table.place, subject, limits, loaded_at)

    def _of_subject(self, subject: Subject) -> Iterator[Generic]:
        for column in (*subject.columns, None):
            for listed in filter(None, map((column or subject.holder).get, _TEST_KEYS)):
                self._read.add(listed)
                for node in listed.each():
                    yield Generic(node.place, subject, node, folders_of(subject.holder), column)

    def _contract(self, subject: Subject) -> Iterator[Declared]:
        entry, version = subject.entry, subject.version or Node.empty()
        if not any(part.get("data_type") or part.get("constraints") for part in (entry, version, *subject.columns)):
            return  # dbt refuses a contract without types
        try:
            is_enforced = self._relations.is_contracted(self._relations.name_in(entry), version.text_of("v"))
        except NotConvertibleError as error:
            is_enforced = False
            yield LeftOut(entry.place, "contract", "contract", subject.label, str(error))
        yield from [Contract((subject.version or entry).place, subject)] if is_enforced else []
        for column in (*subject.columns, None):
            for node in (column or (version if version.get("constraints") else entry)).section("constraints").each():
                yield Constraint(node.place, subject, node, column, is_enforced)

    def _misplaced(self, node: Node, subject: str) -> Iterator[LeftOut]:
        """Tests under a misspelt key or at a wrong depth. Their author believes that they run."""
        subject = node.text_of("name") or subject
        for item in node.items:
            yield from self._misplaced(item, subject)
        for key, value in node.fields.items():
            if value in self._read or key == "meta":
                continue
            if key.lower() not in _NEAR_KEYS:
                yield from self._misplaced(value, subject)
                continue
            for test in value.each():
                name = test.text or test.text_of("test_name") or next(iter(test.fields), "")
                yield LeftOut(test.place, "test", name, subject, f"dbt does not run what is under this '{key}'")
