"""dbt's own four tests."""

from typing import Any

from ..drafts import DraftCheck
from . import forms
from .scope import Converter, Scope


def not_null(scope: Scope, column_name: Any) -> DraftCheck:
    return forms.not_null(scope, scope.column(column_name))


def unique(scope: Scope, column_name: Any) -> DraftCheck:
    return forms.unique(scope, [scope.column(column_name)], skips_nulls=True)


def accepted_values(scope: Scope, column_name: Any, values: Any, quote: Any = True) -> DraftCheck:
    accepted = forms.ValueList(scope, values, quote)
    return forms.listed(scope, scope.column(column_name), accepted, accepted=True, counts_values=True)


def relationships(scope: Scope, column_name: Any, to: Any, field: Any) -> DraftCheck:
    return forms.references(scope, scope.column(column_name), scope.other(to), scope.column(field))


CONVERTERS: list[Converter] = [not_null, unique, accepted_values, relationships]
