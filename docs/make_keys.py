"""Write keys.md from the schemas: python docs/make_keys.py"""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sqlassay.editor.schemas import KINDS, file_name, flow_yaml
from sqlassay.resources import SCHEMAS

INTRODUCTION = """# Keys

Every YAML key, as the schemas in `schemas/` define it. `python docs/make_keys.py` writes this page.
Required keys are in bold, `[]` stands for each item of a list, and `*` for a name of your choice.
"""
# Keys with these descriptions are only listed.
IN_BRIEF = {
    "Accepted; it has no effect here.": "Accepted without effect",
    "Not supported: refused when its node is selected.": "Refused when their node is selected",
}
DESCRIBED_ELSEWHERE = ("checks", "bronze", "silver")
Schema = dict[str, Any]


def resolved(schema: Schema, file: str) -> tuple[Schema, str]:
    """The schema with what it refers to, and the file in which its own references start."""
    if "$ref" not in schema:
        return schema, file
    other, _, pointer = schema["$ref"].partition("#")
    target = json.loads((SCHEMAS / (other or file)).read_bytes())
    for step in pointer.split("/")[1:]:
        target = target[step]
    target, file = resolved(target, other or file)
    return target | {key: value for key, value in schema.items() if key != "$ref"}, file


def keys(schema: Any, file: str, path: str = "") -> Iterator[tuple[str, Schema, bool]]:
    """Each key below a schema: its path, its schema and whether it is required."""
    if not isinstance(schema, dict) or path.endswith(DESCRIBED_ELSEWHERE):
        return
    schema, file = resolved(schema, file)
    for name, child in [*schema.get("properties", {}).items(), ("*", schema.get("additionalProperties"))]:
        if isinstance(child, dict) and not child.get("$ref", "").startswith("#/properties/"):  # listed there
            below = f"{path}.{name}".lstrip(".")
            yield below, resolved(child, file)[0], name in schema.get("required", ())
            yield from keys(child, file, below)
    yield from keys(schema.get("items"), file, path and f"{path}[]")
    for branch in (schema.get("then"), schema.get("else"), *schema.get("allOf", ())):
        yield from keys(branch, file, path)


def code(text: str) -> str:
    return f"`{text}`".replace("|", "\\|")


def row(path: str, schema: Schema, required: bool) -> str:
    words = [value for value in schema.get("enum", ()) if isinstance(value, str)]
    is_told = True in schema.get("enum", ()) or all(code(word) in schema["description"] for word in words)
    choices = "" if is_told else f" One of {', '.join(map(code, words))}."
    name = f"**{code(path)}**" if required else code(path)
    return f"| {name} | {schema['description']}{choices} | {code(flow_yaml(schema['examples'][0]))} |"


def section(title: str, found: list[tuple[str, Schema, bool]], note: str = "") -> str:
    rows: dict[str, str] = {}
    brief: dict[str, dict[str, list[str]]] = {label: defaultdict(list) for label in IN_BRIEF.values()}
    for path, schema, required in found:
        parent, _, name = path.rpartition(".")
        if label := IN_BRIEF.get(schema["description"]):
            if name not in brief[label][parent]:
                brief[label][parent].append(name)
        else:
            rows.setdefault(path, row(path, schema, required))
    lists = [
        f"- {label}{parent and f', under {code(parent)}'}: {', '.join(map(code, names))}."
        for label, parents in brief.items()
        for parent, names in parents.items()
    ]
    table = "\n".join(["| Key | Meaning | Example |", "|---|---|---|", *rows.values()])
    return "\n\n".join(filter(None, [f"## {title}", note, table, "\n".join(lists)])) + "\n"


def check_sections() -> list[str]:
    file = file_name("checks")
    found = list(keys({"$ref": "#/definitions/check"}, file))
    types = [path for path, _, _ in found if "." not in path]
    uses: dict[str, dict[str, Schema]] = defaultdict(dict)
    for path, schema, _ in found:
        kind, _, option = path.partition(".")
        if option:
            uses[option][kind] = schema

    # An option that most types take is listed once, with the types that do not.
    shared = {option: by_type for option, by_type in uses.items() if len(by_type) > len(types) / 2}
    options = []
    for option, by_type in shared.items():
        schema, lacking = next(iter(by_type.values())), [code(kind) for kind in types if kind not in by_type]
        exceptions = f" Not on {', '.join(lacking)}." if lacking else ""
        options.append((option, schema | {"description": schema["description"] + exceptions}, False))
    own = [(path, schema, needed) for path, schema, needed in found if needed or path.partition(".")[2] not in shared]
    return [
        section("Checks", own, "Each item of a `checks` list has one of these types as its only key."),
        section("Options of checks", options),
    ]


def page() -> str:
    sections = check_sections()
    for file in map(file_name, KINDS):
        root = json.loads((SCHEMAS / file).read_bytes())
        sections.append(section(root["title"].replace("(", "(`").replace(")", "`)"), list(keys(root, file))))
    return "\n".join([INTRODUCTION, *sections])


if __name__ == "__main__":
    Path(__file__).with_name("keys.md").write_text(page(), encoding="utf-8")
