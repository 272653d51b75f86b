"""The project's own generic tests. One that is plain SQL with arguments becomes a rule, and any other use its SQL."""

import re
import textwrap
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from ..compare.sql import words
from ..drafts import DraftCheck, Scalar, Value, check_name, draft_paths, mapping_lines
from ..faults import Faults, SourceFile
from ..names import Name, Namer, Table
from ..read.pz_template import escaped
from ..read.rulebook import OPTIONS
from ..read.tags import TagFiller, Variables
from ..read.yaml_tree import parse_yaml
from ..wording import printable
from .outcome import NotConvertibleError
from .scope import Scope, number, query
from .sql import Relation
from .templating import Renderer

_THIS = "sqlassay_this"
_MODEL = Relation(Table((Name(_THIS),)), _THIS)
_STAND_IN = re.compile(r"sqlassay_arg(\d+)_")


@dataclass(frozen=True)
class _Rule:
    name: str
    path: str
    text: str


class OwnTests:
    def __init__(self, renderer: Renderer, dialect: str) -> None:
        self._renderer, self._dialect = renderer, dialect
        self._names = Namer(fold=str.lower)
        self._rules: dict[tuple[str, str], _Rule] = {}

    def files(self, used: set[str]) -> dict[str, str]:
        return {rule.path: rule.text for rule in self._rules.values() if rule.name in used}

    def check(self, macro: str, origin: str, scope: Scope, arguments: Mapping[str, Any]) -> DraftCheck:
        """`origin` is the macro's file."""
        sql = self._sql(macro, scope.relation, arguments)
        with suppress(NotConvertibleError):
            if use := self._use(macro, origin, scope, arguments, sql):
                return use
        if scope.where:
            filtered = Relation(scope.relation.table, f"({scope.select('*')}) dbt_subquery")
            sql = self._sql(macro, filtered, arguments)
        return query(sql)

    def _sql(self, macro: str, model: Relation, arguments: Mapping[str, Any]) -> str:
        """Without the blank lines that Jinja leaves, unless they are in a string."""
        sql = self._renderer.macro(macro, {**arguments, "model": model})
        tidy = textwrap.dedent("\n".join(line.rstrip() for line in sql.expandtabs(4).split("\n") if line.strip()))
        return (tidy if words(tidy.strip(), self._dialect) == words(sql.strip(), self._dialect) else sql).strip()

    def _use(self, macro: str, origin: str, scope: Scope, arguments: Mapping[str, Any], sql: str) -> DraftCheck | None:
        """None unless the rule, given these arguments, is the very SQL that dbt would run."""
        values = {key: value for key in sorted(arguments) if (value := _as_value(arguments[key])) is not None}
        names = [f"{key}_arg" if key in ("rule", *OPTIONS) else key for key in values]
        stand_ins = {key: f"sqlassay_arg{index}_" for index, key in enumerate(values)}
        given = {key: [word] if isinstance(values[key], list) else word for key, word in stand_ins.items()}
        general = self._sql(macro, _MODEL, {**arguments, **given})
        if not _fits_a_block(general) or (scope.where and not self._reads_only_as_model(macro, scope, arguments)):
            return None
        used = sorted({int(index) for index in _STAND_IN.findall(general)})
        template = _STAND_IN.sub(lambda found: f"{{{{ arg('{names[int(found[1])]}') }}}}", escaped(general))
        template = template.replace(_THIS, "{{ this }}")
        passed = {names[index]: list(values.values())[index] for index in used}
        expanded = self._expanded(template, passed, scope.relation.table)
        if not expanded or words(expanded, self._dialect) != words(sql, self._dialect):
            return None
        if (macro, template) not in self._rules:
            self._rules[macro, template] = self._rule(macro.partition("test_")[2], origin, list(passed), template)
        return scope.check("use", **{"rule": self._rules[macro, template].name, **passed})

    def _reads_only_as_model(self, macro: str, scope: Scope, arguments: Mapping[str, Any]) -> bool:
        """Our `where` narrows the table under any name, and dbt's only as `model`."""
        sql, name = self._sql(macro, _MODEL, arguments), re.escape(scope.relation.identifier)
        return _THIS in sql and not re.search(rf"(?i)(?<!\w){name}(?!\w)", sql)

    def _expanded(self, template: str, passed: dict[str, Value], table: Table) -> str | None:
        """As the compiler will read it."""
        faults, text = Faults(), "\n".join([*_block("sql", template, ""), "args:", *mapping_lines(passed, "  ")])
        if not (root := parse_yaml(SourceFile("", text), faults)):
            return None
        filler = TagFiller(Variables({}, {}), faults, self._dialect)
        arguments = filler.filled(root.section("args"), None).fields
        filled = filler.filled(root.fields["sql"], lambda _: table, "sql", arguments)
        return None if faults.has_errors else filled.text

    def _rule(self, test: str, origin: str, args: list[str], template: str) -> _Rule:
        name = self._names.claim(check_name(test))
        lines = [
            f"# Converted from the dbt test in {printable(origin)}.",
            *mapping_lines({"rule": name, **({"args": args} if args else {})}),
            *("checks:", "  - custom_sql:", *mapping_lines({"name": name}, "      ")),
            *_block("sql", template, "      "),
        ]
        return _Rule(name, "rules/" + draft_paths([name])[0].partition("/")[2], "\n".join(lines) + "\n")


def _fits_a_block(text: str) -> bool:
    return text.replace("\n", "").isprintable()


def _block(key: str, text: str, indent: str) -> list[str]:
    return [f"{indent}{key}: |-", *(f"{indent}  {line}" if line else "" for line in text.split("\n"))]


def _as_value(argument: Any) -> Value | None:
    """None for what YAML cannot hand to a rule."""
    if not isinstance(argument, list | tuple):
        return _as_scalar(argument)
    items = [scalar for item in argument if (scalar := _as_scalar(item)) is not None]
    return items if items and len(items) == len(argument) else None


def _as_scalar(argument: Any) -> Scalar | None:
    if isinstance(argument, Relation):
        return str(argument.table)
    if not isinstance(argument, str | int | float):
        return None
    amount: Decimal | None = None if isinstance(argument, bool) else number(argument)
    if amount is not None and f"{amount:f}" == str(argument):  # dbt pastes '5' and 5 alike
        return amount
    return argument if isinstance(argument, str | bool) else None
