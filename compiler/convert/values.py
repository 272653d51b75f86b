"""YAML values as dbt reads them, which is as YAML 1.1."""

import re
from datetime import date
from typing import Any

import yaml

from ..read.yaml_tree import Node
from ..resources import YAML_LOADER
from .outcome import NotConvertibleError

_QUOTED = re.compile(r"""(?:&\S+\s+)?["'|>!]""")
_MAY_BE_TYPED = re.compile(r"(?i)yes|no|on|off|[-+.0-9][\w.:+-]*")


def dbt_value(node: Node | None) -> Any:
    if node is None:
        return None
    if isinstance(node.data, dict):
        return {key: dbt_value(value) for key, value in node.fields.items()}
    if isinstance(node.data, list):
        return [dbt_value(item) for item in node.items]
    if not _MAY_BE_TYPED.fullmatch(node.text) or _QUOTED.match(node.file.lines[node.line - 1], node.column - 1):
        return node.data
    try:
        value = yaml.load(node.text, YAML_LOADER)
    except (ValueError, yaml.YAMLError):
        return node.text
    return node.text if isinstance(value, date | dict | list | None) else value


def dbt_mapping(node: Node | None) -> dict[str, Any]:
    return dbt_value(node) if node and node.fields else {}


def refuse_misread_items(node: Node) -> None:
    """A listed `NO` or `010` is False or 8 to dbt. Which was meant, only its author knows."""
    for item in node.items:
        if isinstance(item.data, str) and not isinstance(value := dbt_value(item), str):
            raise NotConvertibleError(f"dbt reads the listed {item.text} as {value}. Quote it, or write {value}.")
    for child in (*node.fields.values(), *node.items):
        refuse_misread_items(child)


def as_list(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]
