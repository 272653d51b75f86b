"""dbt_expectations looks for a regular expression anywhere in a value; `pattern` matches the whole of it."""

from collections.abc import Sequence
from typing import Any

from ..drafts import DraftCheck
from ..regex_search import as_whole_value
from ..sql.query import sql_dialect
from .adapters import adapter_for
from .outcome import NotConvertibleError
from .scope import Scope
from .sql import Column, between_quotes, literal


def searched(
    scope: Scope, column: Column, written: Sequence[Any], is_raw: Any, wanted: bool, every: bool
) -> DraftCheck:
    """Whether `every` expression, or any, is found (`wanted`) or is absent."""
    adapter = adapter_for(scope.dialect)
    regexes = [str(regex) if is_raw and adapter.raw_strings else _unescaped(regex, scope.dialect) for regex in written]
    if wanted and column.name and not adapter.null_breaks_regex and not (every and regexes[1:]):
        return scope.check("pattern", column=column.name, regex="|".join(map(as_whole_value, regexes)))
    if not adapter.regex_search:
        raise NotConvertibleError("'pattern' can only ask that a column match one regular expression")
    found = (adapter.regex_search.format(column, literal(regex, scope.dialect)) for regex in regexes)
    condition = (" AND " if every else " OR ").join(search if wanted else f"NOT ({search})" for search in found)
    return scope.true(condition) if wanted and adapter.null_breaks_regex else scope.not_false(condition)


def _unescaped(regex: Any, dialect: str) -> str:
    if "\\" in sql_dialect(dialect).tokenizer_class.STRING_ESCAPES and "\\" in str(regex).replace("\\\\", ""):
        raise NotConvertibleError(f"a lone backslash in a {dialect} string never reaches the regular expression")
    return between_quotes(regex, dialect)
