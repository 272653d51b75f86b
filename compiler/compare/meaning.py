"""A definition's values without their spelling: equal here means that nothing changed."""

import json
from collections.abc import Callable, Hashable, Iterator, Mapping
from datetime import datetime
from decimal import Decimal
from typing import Any

from ..model import Freshness
from ..names import Name, Table
from .snapshot import Definition
from .sql import with_pipelines_renamed, words

Meaning = dict[str, Any]


def meaning(definition: Definition) -> Meaning:
    """Every value is hashable. One under a key that we do not know is compared as it is."""
    found = {key: _BY_KEY.get(key, _as_it_is)(value) for key, value in definition.items()}
    match definition.get("type"):
        case "accepted_values" | "rejected_values" if "values" in found:
            found["values"] = frozenset(listed_values(definition, bool(definition.get("numeric"))))
        case "range" | "metric":
            read = _number if definition.get("numeric") or "aggregate" in definition else _time
            found |= {key: read(str(definition[key])) for key in ("min", "max") if key in definition}
        case "row_count" | "length" if found.get("min") == 0:
            del found["min"]
        case "types":
            found["types"] = frozenset(
                zip(map(name, definition.get("columns", ())), definition.get("types", ()), strict=False)
            )
        case "references" | "matches":
            for key in (key for key in ("columns", "keys") if key in definition):
                pairs = zip(definition[key], definition.get(f"to_{key}", ()), strict=False)
                found[f"to_{key}"] = frozenset((name(own), name(other)) for own, other in pairs)
    return found


def listed_values(definition: Definition, as_numbers: bool) -> dict[Hashable, str]:
    """Each value as it is compared, with how it was written."""
    return {_number(text) if as_numbers else text: text for text in definition.get("values", ())}


def name(written: str) -> str:
    """Of a column or a table. Engines fold ASCII letters alone."""
    if '"' not in written:
        return written.encode(errors="replace").lower().decode()
    return ".".join(
        str(part) if part.exact else name(part.text.replace('"', "'")) for part in Table.parse(written).parts
    )


def recased(old: Definition, new: Definition) -> list[str]:
    """The new definition's tables and columns that the old one has only in another letter case."""
    before, after = set(_names(old)), list(_names(new))
    folded = set(map(name, before))
    return [written for written in after if written not in before and name(written) in folded]


def _names(definition: Definition) -> Iterator[str]:
    for key in ("rows", "to", "equals", "target", "columns", "to_columns", "keys", "to_keys", "group_by"):
        value = definition.get(key)
        yield from (item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str))
    for source in definition.get("inlined", ()):
        yield from _names(source)


def location(rows: str | Definition | None) -> str | None:
    """Which table or file, whatever the options for reading it."""
    return name(rows) if isinstance(rows, str) else (rows and rows["path"]) or None


def with_renames(value: Any, renamed: Mapping[str, str], key: str = "") -> Any:
    """An old definition, as it would be had its pipelines and jobs always had their new names."""
    if isinstance(value, list):
        return [with_renames(item, renamed) for item in value]
    if isinstance(value, dict):
        if _is_sql(value):
            return with_pipelines_renamed(value, renamed)
        is_built = "rows" not in value  # a table may have a pipeline's name
        return {k: with_renames(item, renamed, k) if k != "owner" or is_built else item for k, item in value.items()}
    if key in ("owner", "to", "equals") and isinstance(value, str):
        schema = "" if key == "owner" else "staging."
        if value.startswith(schema) and (new := renamed.get(value.removeprefix(schema).lower())):
            return schema + new
    return value


def _is_sql(value: Definition) -> bool:
    return isinstance(value.get("sql"), str) and isinstance(value.get("dialect"), str)


def _as_it_is(value: Any) -> Hashable:
    return json.dumps(value, sort_keys=True) if isinstance(value, dict | list) else value


def _nested(value: Any) -> Hashable:
    if isinstance(value, list):
        return frozenset(map(_nested, value))
    if not isinstance(value, dict):
        return name(value) if isinstance(value, str) else _as_it_is(value)
    if _is_sql(value):
        return _as_it_is({**value, "sql": words(value["sql"], value["dialect"])})
    # The order of a source's columns is the order of `SELECT *`, which a UNION matches by.
    return frozenset(
        (key, (_as_it_is if key == "columns" else _BY_KEY.get(key, _as_it_is))(item)) for key, item in value.items()
    )


def _unordered(items: Any) -> Hashable:
    return frozenset(map(_as_it_is, items)) if isinstance(items, list) else _as_it_is(items)


def _age(text: Any) -> Hashable:
    try:
        return Freshness((Name(""),), text).milliseconds
    except (AttributeError, KeyError, ValueError):
        return _as_it_is(text)


def _number(text: str) -> Hashable:
    try:
        return number if (number := Decimal(text)).is_finite() else text
    except ArithmeticError:
        return text


def _time(text: str) -> Hashable:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return text


_BY_KEY: dict[str, Callable[[Any], Hashable]] = {
    **dict.fromkeys(("owner", "column", "columns", "within", "keys", "partition", "newer_by", "redact"), _nested),
    **dict.fromkeys(("rows", "to", "equals", "target", "history", "standing", "inlined", "skip"), _nested),
    **dict.fromkeys(("query", "condition", "where", "aggregate", "group_by"), _nested),
    **dict.fromkeys(("to_where", "sample_columns"), _nested),
    "derive": lambda value: frozenset((name(key), _nested(sql)) for key, sql in value.items()),
    "types": _unordered,
    "tags": _unordered,
    "nulls": _unordered,
    "max_age": _age,
}
