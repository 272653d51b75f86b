"""The model's values as plain JSON data, and a digest of that."""

import hashlib
import json
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

from .column_types import ColumnType
from .model import Threshold
from .names import Name, Table
from .sql.query import Query

_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode


def digest(data: object) -> str:
    return hashlib.sha256(_canonical(data).encode()).hexdigest()[:16]


def fields_of(value: Any) -> dict[str, Any]:
    return {name: getattr(value, name) for name in _field_names(value.__class__)}


@cache
def _field_names(kind: Any) -> list[str]:
    return [field.name for field in fields(kind)]


def plain(value: Any) -> Any:
    if isinstance(value, (str, int)):
        return value
    if isinstance(value, (Name, Table, Threshold, ColumnType)):
        return str(value)
    if isinstance(value, Query):
        return {"dialect": value.dialect, "sql": value.text.strip()}
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    items = fields_of(value) if is_dataclass(value) else value
    return {key: plain(item) for key, item in items.items() if item is not None and item not in ((), [])}
