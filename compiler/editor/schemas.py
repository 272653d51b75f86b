"""The schemas as an editor needs them: one self-contained document for each kind of file."""

import re
from itertools import count
from typing import Any

import yaml

from ..resources import load_schema

KINDS = ("table", "rule", "sidecar", "sqlassay", "project", "connections", "jobs", "runtime")

# It is valid everywhere. The YAML language server reads it as null, or as {} when there is not even a comment.
_EMPTY_FILE = {"type": ["null", "object"], "maxProperties": 0}
_TAG = {"type": "string", "pattern": "[{][{]"}
_SHOWN = ("description", "markdownDescription", "examples", "doNotSuggest")
_WITHOUT_TAGS = ("project", "connections", "runtime")
_ONE_SCHEMA = ("items", "additionalProperties", "propertyNames", "if", "then", "else", "not")
_MANY_SCHEMAS = ("allOf", "anyOf", "oneOf")


def file_name(kind: str) -> str:
    return f"{kind}.schema.json"


def bundled(kind: str) -> dict[str, Any]:
    bundle = _Bundle(has_tags=kind not in _WITHOUT_TAGS)
    root = bundle.copy(load_schema(file_name(kind)), file_name(kind))
    header = {key: root.pop(key) for key in ("$schema", "title")}
    if "required" in root or "object" not in root.get("type", ()):
        bundle.definitions[kind] = root
        # An empty file is still offered its first keys, which in a table file are those of one entry.
        name = root.get("else", {}).get("$ref", kind).rpartition("/")[2]
        keys = bundle.definitions[name].get("properties", ())
        offered = {key: {"$ref": f"#/definitions/{name}/properties/{key}"} for key in keys}
        root = {"if": _EMPTY_FILE, "then": {"properties": offered}, "else": {"$ref": f"#/definitions/{kind}"}}
    return {**header, **root, "definitions": bundle.definitions}


def flow_yaml(value: object) -> str:
    """A value as one line of YAML, spaced as in the manual."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key}: {flow_yaml(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list):
        return f"[{', '.join(map(flow_yaml, value))}]"
    return yaml.safe_dump([value], default_flow_style=True, width=2**16).strip()[1:-1]


class _Bundle:
    def __init__(self, has_tags: bool) -> None:
        self._has_tags = has_tags
        self.definitions: dict[str, Any] = {}

    def copy(self, schema: Any, file: str) -> Any:
        if not isinstance(schema, dict):
            return schema
        own = {key: self._copy_value(key, value, file) for key, value in schema.items() if key != "definitions"}
        _suit_editors(own)
        if "$ref" in own:
            return self._follow(own.pop("$ref"), own, file)
        return _or_tag(own) if self._has_tags and "description" in own and "properties" not in own else own

    def _copy_value(self, key: str, value: Any, file: str) -> Any:
        if key == "properties":
            return {name: self.copy(schema, file) for name, schema in value.items()}
        if key in _MANY_SCHEMAS:
            return [self.copy(schema, file) for schema in value]
        return self.copy(value, file) if key in _ONE_SCHEMA else value

    def _follow(self, reference: str, siblings: dict[str, Any], file: str) -> Any:
        other, _, pointer = reference.partition("#")
        file, steps = other or file, pointer.split("/")[1:]
        target = load_schema(file)
        for step in steps:
            target = target[step]
        if siblings:  # draft 7 ignores what stands beside a reference
            return {key: value for key, value in self.copy(target, file).items() if key[0] != "$"} | siblings
        name = ".".join([file.partition(".")[0], *steps[1::2]])
        if name not in self.definitions:
            self.definitions[name] = self.copy(target, file)
        return {"$ref": f"#/definitions/{name}"}


def _or_tag(schema: dict[str, Any]) -> dict[str, Any]:
    """A tag can stand for a value of any type. The compiler judges it once it is filled in."""
    shown = {key: schema.pop(key) for key in _SHOWN if key in schema}
    if "enum" in schema:  # the server offers no choices from under an `else`
        return {**shown, "anyOf": [schema, _TAG]}
    return {**shown, "if": _TAG, "else": schema}


def _suit_editors(schema: dict[str, Any]) -> None:
    """Reword one schema for the YAML language server. What is valid stays the same."""
    if "description" in schema:
        schema["markdownDescription"] = schema["description"]
    # It would be shown in place of "Property x is not allowed", which says more.
    advice = schema.pop("errorMessage", None) if "properties" in schema else None
    if advice and "not" in schema:
        # `not` takes no message. Its condition holds only for mappings, so asking for null always fails.
        refusal = {"if": schema.pop("not"), "then": {"type": "null", "errorMessage": advice}}
        schema["allOf"] = [*schema.get("allOf", ()), refusal]
    if schema.get("maxProperties") == 1:
        schema["properties"] = {key: _with_snippet(value) for key, value in schema["properties"].items()}


def _with_snippet(schema: dict[str, Any]) -> dict[str, Any]:
    """Completing the key inserts its example, in which Tab goes from value to value."""
    stops = count(1)

    def with_stops(value: object) -> str:
        if isinstance(value, dict):
            return "{ " + ", ".join(f"{name}: {with_stops(item)}" for name, item in value.items()) + " }"
        text = re.sub(r"[\\$}]", r"\\\g<0>", flow_yaml(value))
        return f"[${{{next(stops)}:{text[1:-1]}}}]" if isinstance(value, list) else f"${{{next(stops)}:{text}}}"

    example = schema["examples"][0]
    # `^` asks for the text as it is. The server ignores a snippet that stands beside properties or examples.
    snippets = [{"label": flow_yaml(example), "body": f"^{with_stops(example)}"}]
    described = {key: schema.pop(key) for key in ("description", "markdownDescription")}
    return {**described, "defaultSnippets": snippets, "allOf": [schema]}
