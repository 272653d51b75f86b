"""For engines that tell a column's type only as a name, which SQL then compares."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ...lower.forms import Column
from ...lower.values import Values
from ..checks import CheckSql
from ..operands import Key

if TYPE_CHECKING:
    from ..spelling import Spelling

# Trino cannot cast to the type of another value. So: what a text must look like for a cast to have a chance, the
# type's name for LIKE, and what to cast to.
_CASTS = (
    (r"[\w-]{36}", "uuid", "uuid"),
    (r"\d+([.]\d+){3}|[\w.]*(:[\w.]*){2,}", "ipaddress", "ipaddress"),
    (r"\d\d?:\d\d.*", "time(%", "time(12) with time zone"),
)


def template_functions(spelling: "Spelling") -> dict[str, Any]:
    def declared_types(check: CheckSql) -> Iterator[tuple[Key, list[str], str]]:
        """Each column that its guard asks about, with the engine's names for its type, and any parameters."""
        assert check.form.guard
        wanted, dialect = check.form.guard.wanted, spelling.dialect
        for name, type_ in zip(wanted.names, wanted.types, strict=True):
            parameters = "" if type_.kind in dialect.ignores_parameters else type_.brackets
            yield spelling.predicates.key(Column(name)), dialect.type_names(type_), parameters

    return {"declared_types": declared_types, "plausible_types": _plausible_types}


def _plausible_types(values: Values) -> list[tuple[str, str]]:
    return [(name, cast) for shape, name, cast in _CASTS if all(re.fullmatch(shape, text) for text in values.texts)]
