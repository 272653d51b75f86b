"""One dbt test in; its checks, or the reason why there are none, out."""

import re
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from inspect import Parameter, signature
from pathlib import PurePosixPath
from typing import Any

from ..drafts import DraftCheck, Value, check_name
from ..faults import Place
from ..names import Table
from ..read.yaml_tree import Node
from . import built_in, contracts, dbt_expectations, dbt_utils, forms
from .columns import Columns
from .config import CONFIG_KEYS, Thresholds, read_thresholds
from .declared import Constraint, Contract, Declared, Generic, LeftOut, Singular, SourceFreshness, Subject
from .outcome import DbtTest, DisabledError, Kind, NotConvertibleError
from .own_tests import OwnTests
from .project import DbtProject, mapping, merged
from .relations import Relations
from .scope import Converter, Scope, query
from .sql import Relation, quoted
from .templating import Jinja, Renderer, configured
from .values import as_list, dbt_mapping, dbt_value, refuse_misread_items

CONVERTERS: dict[str, Converter] = {
    **{converter.__name__: converter for converter in built_in.CONVERTERS},
    **{f"dbt_utils.{converter.__name__}": converter for converter in dbt_utils.CONVERTERS},
    **{f"dbt_expectations.{name}": converter for name, converter in dbt_expectations.CONVERTERS.items()},
    **{f"dbt_expectations.{converter.__name__}": converter for converter in contracts.TYPE_TESTS},
}


@dataclass
class Conversion:
    test: DbtTest
    table: Table | None = None
    checks: list[DraftCheck] = field(default_factory=list)
    about_table: str = ""
    is_named: bool = True

    def refuse(self, reason: str) -> None:
        self.test, self.checks = replace(self.test, reason=reason), []


class Converting:
    def __init__(self, project: DbtProject, relations: Relations, columns: Columns, dialect: str, jinja: Jinja) -> None:
        self._columns = columns
        self._project, self._relations, self._dialect, self._jinja = project, relations, dialect, jinja
        self._renderer = Renderer(jinja, {"ref": relations.ref, "source": relations.source, "doc": self._doc})
        self.own_tests = OwnTests(self._renderer, dialect)

    def convert(self, declared: Declared) -> Conversion:
        match declared:
            case Generic():
                return self._generic(declared)
            case Singular():
                name = PurePosixPath(declared.place.file.path).stem
                return _attempt(_listed(declared.place, "test", name, ""), lambda: self._singular(declared, name))
            case SourceFreshness():
                test = _listed(declared.place, "source freshness", "freshness", declared.subject.label)
                return _attempt(test, lambda: self._freshness(declared))
            case Contract():
                test = _listed(declared.place, "contract", "contract", declared.subject.label)
                return _attempt(test, lambda: self._contract(declared.subject))
            case Constraint():
                column, kind = (
                    (declared.column or Node.empty()).text_of("name"),
                    declared.node.text_of("type") or "constraint",
                )
                test = _listed(
                    declared.place, "constraint", kind, ".".join(filter(None, (declared.subject.label, column)))
                )
                test = replace(test, name=declared.node.text_of("name") or kind)
                return _attempt(test, lambda: self._constraint(declared))
            case LeftOut():
                test = _listed(declared.place, declared.kind, declared.test, declared.subject)
                return Conversion(replace(test, reason=declared.reason))

    def _generic(self, declared: Generic) -> Conversion:
        macro, written = _call_of(declared.node)
        given = {key: value for key, value in written.items() if key != "arguments"} | mapping(written.get("arguments"))
        if (column := declared.column) and "column_name" not in mapping(written.get("arguments")):
            given["column_name"] = self._column_name(declared.subject, column)
        arguments = {k: v for k, v in given.items() if k not in (*CONFIG_KEYS, "config", "name", "description")}
        subject = ".".join(str(part) for part in (declared.subject.label, arguments.get("column_name")) if part)
        name = str(given.get("name") or _synthetic_name(macro, declared, arguments))
        test = replace(_listed(declared.place, "test", macro, subject), name=name)
        conversion = _attempt(test, lambda: self._generic_checks(declared, test, given, arguments))
        return replace(conversion, about_table=self._summary(declared.subject.entry), is_named="name" in given)

    def _column_name(self, subject: Subject, column: Node) -> str:
        name = self._relations.name_in(column)
        return quoted(name, self._dialect) if subject.quotes(column) else name

    def _scope(self, subject: Subject) -> Scope:
        return Scope(subject.relation(), self._dialect, None, Thresholds(), self._columns)

    def _contract(self, subject: Subject) -> tuple[Relation, list[DraftCheck]]:
        scope = self._scope(subject)
        types = {
            scope.column(self._column_name(subject, column)): str(
                self._renderer.value(column.text_of("data_type") or "")
            )
            for column in subject.columns
        }
        return scope.relation, contracts.contract(scope, types, self._jinja.notes)

    def _constraint(self, declared: Constraint) -> tuple[Relation, list[DraftCheck]]:
        scope, column = self._scope(declared.subject), declared.column
        if not declared.is_enforced:
            raise DisabledError("dbt applies a constraint only under an enforced contract")
        given = {key: self._renderer.argument(value) for key, value in dbt_mapping(declared.node).items()}
        names = [self._column_name(declared.subject, column)] if column else as_list(given.get("columns"))
        checks = contracts.constraint(scope, list(map(scope.column, names)), given)
        name = check_name(str(given.get("name") or "_".join([str(given["type"]), *map(str, names)])))
        return scope.relation, [
            replace(c, options={"name": name, **c.options}) if "sql" in c.options else c for c in checks
        ]

    def _generic_checks(
        self, declared: Generic, test: DbtTest, given: dict[str, Any], arguments: dict[str, Any]
    ) -> tuple[Relation, list[DraftCheck]]:
        column = declared.column or Node.empty()
        # Beside a `config`, dbt overlooks an `enabled: false`, and runs the test.
        overlooked = (None, False) if "config" in given else (None,)
        inline = {key: given[key] for key in CONFIG_KEYS if given.get(key) not in overlooked}
        own = {key: value for key, value in mapping(given.get("config")).items() if value is not None}
        column_tags = ({"tags": dbt_value(holder.get("tags"))} for holder in (column, column.section("config")))
        macro = self._own_macro(test.test)
        in_macro = configured(self._jinja.macros.source(macro)) if macro else {}
        config = self._config((*declared.folders, test.name), *column_tags, in_macro, inline, own)
        relation = declared.subject.relation()
        converter = None if macro else _converter(test.test)
        refuse_misread_items(declared.node)
        thresholds = read_thresholds(config, self._renderer.value, self._project.warnings_fail)
        scope = Scope(relation, self._dialect, None, thresholds, self._columns)
        arguments = {key: self._renderer.argument(value) for key, value in arguments.items()}
        scope = scope.narrowed(self._where(config))
        if converter:
            check = _called(converter, test.test, scope, arguments)
        else:
            check = self._own_check(test.test, str(macro), scope, arguments)
        if check.kind == contracts.TYPES:
            return relation, [check]
        if check.kind == "freshness":
            scope.refuse_thresholds("a result that is 0 or 1")
        name = given.get("name") or (_label(test.test, arguments) if macro or "sql" in check.options else None)
        check = self._completed(check, name, thresholds, config, given.get("description"))
        summary = self._summary(column)
        return relation, [replace(check, comment=summary and f"{column.text_of('name')}: {summary}")]

    def _config(self, path: tuple[str, ...], *own: Mapping[str, Any]) -> dict[str, Any]:
        config = merged(*(self._project.config(section, path) for section in ("tests", "data_tests")), *own)
        self._renderer.refuse_disabled(config.get("enabled"), "it")
        return config

    def _own_macro(self, test: str) -> str | None:
        """A package's test looks for the project's implementation before its own."""
        package, _, name = test.rpartition(".")
        macros = self._jinja.macros
        return macros.of_test(name) if package in ("", self._project.name) else macros.implementation(f"test_{name}")

    def _own_check(self, test: str, macro: str, scope: Scope, arguments: dict[str, Any]) -> DraftCheck:
        path = self._project.macros.get(test.rpartition(".")[2], "")
        try:
            return self.own_tests.check(macro, path, scope, arguments)
        except NotConvertibleError as error:
            raise type(error)(f"it is the project's own macro, in {path}, and {error}") from None

    def _where(self, config: Mapping[str, Any]) -> Any:
        where = self._renderer.value(config.get("where"))
        if (path := self._project.macros.get("get_where_subquery")) and re.search(r"__\w+__", str(where)):
            raise NotConvertibleError(f"its 'where' has a placeholder that {path} fills in")
        return where

    def _completed(
        self, check: DraftCheck, name: Any, thresholds: Thresholds, config: Mapping[str, Any], description: Any
    ) -> DraftCheck:
        options: dict[str, Value] = {"name": check_name(str(name))} if name else {}
        options |= {
            key: value.strip() if key in ("sql", "where", "to_where") and isinstance(value, str) else value
            for key, value in check.options.items()
        }
        if "warn_above" not in options:
            options |= thresholds.options
        if text := self._described(description):
            options["description"] = text
        if tags := [str(tag) for value in config["tags"] for tag in as_list(self._renderer.value(value))]:
            options["tags"] = list(dict.fromkeys(tags))
        return DraftCheck(check.kind, options)

    def _doc(self, *names: str) -> str:
        return self._project.docs[names[-1]]

    def _described(self, description: Any) -> str:
        try:
            return str(self._renderer.value(description) or "").strip()
        except NotConvertibleError:
            return str(description).strip()

    def _summary(self, entry: Node) -> str:
        """The start of a model's or a column's description, for a comment."""
        text = self._described(entry.text_of("description"))
        return "" if "{{" in text else textwrap.shorten(text[:1000], 160, placeholder=" ...")

    def _singular(self, declared: Singular, name: str) -> tuple[Relation, list[DraftCheck]]:
        template, read = declared.place.file.text, list[Relation]()

        def noting(function: Callable[..., Relation]) -> Callable[..., Relation]:
            def call(*names: str, **version: Any) -> Relation:
                read.append(function(*names, **version))
                return read[-1]

            return call

        config = self._config(
            (*declared.folders, name), dbt_mapping(declared.patch.get("config")), configured(template)
        )
        thresholds = read_thresholds(config, self._renderer.value, self._project.warnings_fail)
        functions = {"ref": noting(self._relations.ref), "source": noting(self._relations.source)}
        sql = Renderer(self._jinja, functions).text(template)
        if not read:
            raise NotConvertibleError("it has no ref() or source(), so there is no table to put it under")
        return read[0], [self._completed(query(sql), name, thresholds, config, declared.patch.text_of("description"))]

    def _freshness(self, declared: SourceFreshness) -> tuple[Relation, list[DraftCheck]]:
        render, relation, checks = self._renderer.value, declared.subject.relation(), []
        if not declared.loaded_at:
            raise NotConvertibleError("it has no 'loaded_at_field', so dbt asks a query or the database's metadata")
        for key, thresholds in (("error_after", Thresholds()), ("warn_after", Thresholds(0, None))):
            limit = mapping(declared.limits.get(key))
            if (count := render(limit.get("count"))) is not None:
                scope = Scope(relation, self._dialect, None, thresholds, self._columns)
                scope = scope.narrowed(render(declared.limits.get("filter")))
                check = forms.fresh(scope, scope.column(render(declared.loaded_at)), render(limit.get("period")), count)
                checks.append(self._completed(check, f"freshness_{key}", thresholds, {"tags": []}, None))
        return relation, checks


def _converter(macro: str) -> Converter:
    if macro.startswith("{"):
        raise NotConvertibleError("dbt takes a test's name alone, or with its settings indented under it")
    if converter := CONVERTERS.get(macro.removeprefix("dbt.")):
        return converter
    if macro.startswith(("dbt_utils.", "dbt_expectations.")):
        raise NotConvertibleError("no check means the same")
    raise NotConvertibleError("it is a macro of the project, or of a package other than dbt_utils and dbt_expectations")


def _listed(place: Place, kind: Kind, test: str, subject: str) -> DbtTest:
    return DbtTest(kind, test, test, subject, place.file.path, place.line)


def _attempt(test: DbtTest, convert: Callable[[], tuple[Relation, list[DraftCheck]]]) -> Conversion:
    try:
        relation, checks = convert()
    except NotConvertibleError as error:
        return Conversion(replace(test, reason=str(error), disabled=isinstance(error, DisabledError)))
    return Conversion(test, relation.table, checks)


def _call_of(node: Node) -> tuple[str, dict[str, Any]]:
    """The macro's name, and all that is written with it. What dbt would refuse is named by its keys, in braces."""
    written = dbt_mapping(node)
    if "test_name" in written:
        return str(written.pop("test_name")), written
    if len(written) == 1 and isinstance(arguments := next(iter(written.values())), dict | None):
        return next(iter(written)), arguments or {}
    return node.text or f"{{{', '.join(written)}}}", {}


def _synthetic_name(macro: str, declared: Generic, arguments: Mapping[str, Any]) -> str:
    """dbt_project.yml can configure a test by this name."""
    package, _, test = macro.rpartition(".")
    head = (package, "source" * declared.subject.is_source, test, declared.subject.label.replace(".", "_"))
    parts = (part for key in sorted(arguments) for part in as_list(arguments[key]) or [arguments[key]])
    return "_".join([*filter(None, head), "__".join(re.sub(r"\W+", "_", str(part), flags=re.ASCII) for part in parts)])


def _label(macro: str, arguments: Mapping[str, Any]) -> str:
    test = re.sub(r"^expect_(column_|table_)?(values_)?(to_)?", "", macro.rpartition(".")[2])
    return f"{test}_{check_name(str(arguments['column_name']))[:40]}" if arguments.get("column_name") else test


@cache
def _parameters(converter: Converter) -> dict[str, bool]:
    """Whether each is required."""
    return {name: p.default is Parameter.empty for name, p in list(signature(converter).parameters.items())[1:]}


def _called(converter: Converter, macro: str, scope: Scope, arguments: dict[str, Any]) -> DraftCheck:
    parameters, rest = _parameters(converter), dict(arguments)
    if macro.startswith("dbt_expectations.") and "row_condition" not in parameters:
        scope = scope.narrowed(rest.pop("row_condition", None))
    if unknown := [name for name in rest if name not in parameters]:
        raise NotConvertibleError(f"it does not take the argument '{unknown[0]}'")
    if missing := [name for name, is_required in parameters.items() if is_required and name not in rest]:
        raise NotConvertibleError(f"its argument '{missing[0]}' is missing")
    return converter(scope, **rest)
