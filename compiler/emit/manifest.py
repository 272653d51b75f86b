"""manifest.json: the plan as data, for other tools and for review."""

import hashlib
import json
from dataclasses import fields, is_dataclass
from typing import Any

from ..model import Dataset, Freshness, Range, Rule, Threshold
from ..names import Name, Table
from ..plan.nodes import BuildNode, CheckNode, Node, Plan, WriteNode
from ..sql.query import Query
from .fragments import anchor

VERSION = 1

_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode
_readable = json.JSONEncoder(ensure_ascii=False).encode


def manifest(plan: Plan, dialect: str) -> str:
    """One line for each key of a node: small diffs, and many times faster than `json.dumps(indent=2)`."""
    entries = (
        ",\n".join(f'      "{key}": {_readable(value)}' for key, value in describe(node, plan).items())
        for node in plan.nodes
    )
    nodes = ",\n".join(f"    {{\n{entry}\n    }}" for entry in entries)
    return f'{{\n  "version": {VERSION},\n  "dialect": {_readable(dialect)},\n  "nodes": [\n{nodes}\n  ]\n}}\n'


def describe(node: Node, plan: Plan) -> dict[str, Any]:
    definition = {key: _plain(value) for key, value in _definition(node, plan).items() if _is_set(value)}
    return {
        "name": node.name,
        "kind": node.kind,
        "depends_on": node.depends_on,
        "file": node.place.file.path,
        "anchor": anchor(node),
        "definition": definition,
        "fingerprint": hashlib.sha256(_canonical(definition).encode()).hexdigest()[:16],
    }


def _definition(node: Node, plan: Plan) -> dict[str, Any]:
    dataset = node.dataset
    if isinstance(node, CheckNode):
        check = node.check
        return {
            "type": check.rule.type,
            "owner": dataset.name,
            "rows": dataset.rows if dataset.storage == "existing" else None,
            "subject": check.subject,
            **_fields(check.rule),
            "timezone": plan.timezone if _reads_times(check.rule) else None,
            "where": check.where,
            "warn_above": check.warn_above,
            "fail_above": check.fail_above,
            "samples": node.samples,
            "redact": sorted(node.redact),
            "disabled": check.disabled or None,
            "description": check.description,
            "tags": check.tags,
        }
    if isinstance(node, WriteNode):
        return {key: value for key, value in _fields(node.write).items() if key not in ("name", "place", "refusals")}
    assert isinstance(node, BuildNode)
    read = plan.staging.with_inlined(plan.staging.read_by(dataset.query))
    return {
        "query": dataset.query,
        "inlined": [_inlined(other) for other in read if other.storage == "inline"],
        "materialization": node.storage,
        "gate": dataset.gate,
        "skip": dataset.skip,
        "tags": dataset.tags,
    }


def _reads_times(rule: Rule) -> bool:
    return isinstance(rule, Freshness) or (isinstance(rule, Range) and not rule.numeric)


def _inlined(dataset: Dataset) -> dict[str, Any]:
    return {"name": dataset.source or dataset.name, "rows": dataset.rows, "columns": dataset.columns}


def _fields(value: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in fields(value)}


def _is_set(value: object) -> bool:
    return value is not None and value not in ((), [])


def _plain(value: Any) -> Any:
    if isinstance(value, str | int):
        return value
    if isinstance(value, Name | Table | Threshold):
        return str(value)
    if isinstance(value, Query):
        return {"dialect": value.dialect, "sql": value.text.strip()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    items = _fields(value) if is_dataclass(value) else value
    return {key: _plain(item) for key, item in items.items() if _is_set(item)}
