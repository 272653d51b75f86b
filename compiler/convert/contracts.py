"""Tests of a column's type, and a model's contract and constraints."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ..drafts import DraftCheck
from . import forms
from .outcome import NotConvertibleError
from .scope import Converter, Scope, items
from .sql import Column, pasted

# A check of this kind maps columns to their types. Those of a table are written together, under its `types`.
TYPES = "types"

_PARENT = re.compile(r"\s*(?P<table>[^()]+?)\s*\((?P<columns>[^()]+)\)(?:\s+(?i:on|not|deferrable|rely)\b.*)?\s*")


def expect_column_values_to_be_of_type(scope: Scope, column_name: Any, column_type: Any) -> DraftCheck:
    return expect_column_values_to_be_in_type_list(scope, column_name, [column_type])


def expect_column_values_to_be_in_type_list(scope: Scope, column_name: Any, column_type_list: Any) -> DraftCheck:
    if scope.thresholds.fail != 0:
        raise NotConvertibleError("it does not fail in dbt, and a wrong type under 'types' always does")
    column, names = scope.column(column_name), [pasted(name) for name in items(column_type_list)]
    known, kind_of = scope.known(column), scope.known_columns.kind_of
    kinds = list(dict.fromkeys(filter(None, map(kind_of, names))))
    if len(kinds) > 1:  # the one that it has
        kinds = [kind for kind in kinds if kind == kind_of(known.type)] or kinds
    if len(kinds) != 1:
        problem = f"allows {' and '.join(kinds)}" if kinds else f"asks for {names[0]}"
        raise NotConvertibleError(f"it {problem}, and 'types' declares one kind of type that every target has")
    sizes = {"".join(re.findall(r"[(,)\d]", name)) for name in names if kind_of(name) == kinds[0]}
    size = min(sizes) if kinds == ["decimal"] and len(sizes) == 1 else ""
    return DraftCheck(TYPES, {str(known.built_name or column.name or column.sql): kinds[0] + size})


TYPE_TESTS: list[Converter] = [expect_column_values_to_be_of_type, expect_column_values_to_be_in_type_list]


def contract(scope: Scope, types: Mapping[Column, str], notes: dict[str, None]) -> list[DraftCheck]:
    """The table has just these columns, with these types."""
    if not types:
        raise NotConvertibleError("it lists no columns")
    names = {column: column.name or column.sql for column in types}
    kinds = {column: scope.known_columns.kind_of(type_name) for column, type_name in types.items()}
    if unknown := [f"{names[column]} ({types[column] or 'none'})" for column in types if not kinds[column]]:
        notes[f"The contract of {scope.relation.table} is converted without the types of {', '.join(unknown)}."] = None
    declared = {names[column]: kind for column, kind in kinds.items() if kind}
    shape = DraftCheck("columns", {"name": "contract", "columns": list(names.values()), "only": True})
    return [shape, *[DraftCheck(TYPES, declared)] * bool(declared)]


def constraint(scope: Scope, columns: Sequence[Column], given: Mapping[str, Any]) -> list[DraftCheck]:
    kind, expression = given.get("type"), pasted(given.get("expression") or "")
    if kind == "check" and expression:
        return [scope.not_false(expression)]
    if kind not in ("not_null", "unique", "primary_key", "foreign_key"):
        raise NotConvertibleError("it has no 'expression'" if kind == "check" else "only its database can read it")
    if not columns:
        raise NotConvertibleError("it lists no columns")
    if kind == "foreign_key":
        return [_foreign_key(scope, columns, given, expression)]
    present = [forms.not_null(scope, column) for column in columns if kind != "unique"]
    nulls_repeat = bool(re.search(r"(?i)\bnulls\s+not\s+distinct\b", expression))
    return present if kind == "not_null" else [*present, forms.unique(scope, columns, skips_nulls=not nulls_repeat)]


def _foreign_key(scope: Scope, columns: Sequence[Column], given: Mapping[str, Any], expression: str) -> DraftCheck:
    to, to_columns = given.get("to"), given.get("to_columns")
    if not to and (written := _PARENT.fullmatch(expression)):
        to, to_columns = written["table"], written["columns"].split(",")
    if not to or not to_columns:
        raise NotConvertibleError("it does not name both the table and the columns that it refers to")
    parent = scope.other(to)
    own, theirs = ([column.name or column.sql for column in side] for side in (columns, parent.columns(to_columns)))
    return scope.check(
        "references", columns=own, to=str(parent.relation.table), to_columns=None if own == theirs else theirs
    )
