"""`types:` on a table, a pipeline or a job, which is a check of its own."""

import re

from ..column_types import KIND_OF, MAX_PARAMETERS, ColumnType
from ..faults import Code, Faults, did_you_mean, refusal
from ..model import Check, Types
from ..names import Name
from .declaration import declaration
from .yaml_tree import Node

_TYPE = re.compile(r"(?P<head>[^(]*?) ?(?:\( ?(?P<numbers>\d{1,9}(?: ?, ?\d{1,9})*) ?\)(?P<tail>[^(]*))?")


def read_types(owner: Node, faults: Faults) -> tuple[Check, ...]:
    """The check that the owner's `types` stands for, if it has that key."""
    declared: dict[Name, ColumnType] = {}
    for key, value in owner.section("types").entries():
        with faults.collecting():
            declared[Name.parse(key.text)] = read_column_type(value)
    if not declared:
        return ()
    key, rule = owner.keys["types"], Types(tuple(declared), tuple(declared.values()))
    return (Check(rule, "types", key.place, declaration=declaration(key, owner.fields["types"])),)


def read_column_type(node: Node) -> ColumnType:
    written = " ".join(node.text.lower().split())
    parts = _TYPE.fullmatch(written)
    name = "array" if written.endswith("[]") else parts["head"] + (parts["tail"] or "") if parts else written
    if name not in KIND_OF:
        remedy = did_you_mean(name, KIND_OF, "Use a type such as integer, decimal, text, date or timestamp.")
        if written.count("(") > written.count(")"):
            remedy = 'Between { and }, a type with a comma needs quotes: "decimal(12,2)".'
        raise refusal(Code.SHAPE, node.place, f"unknown column type '{node.text}'", remedy)
    kind = KIND_OF[name]
    parameters = tuple(map(int, parts["numbers"].split(","))) if parts and parts["numbers"] and kind != "array" else ()
    if len(parameters) > MAX_PARAMETERS.get(kind, 0):
        raise refusal(Code.SHAPE, node.place, f"'{name}' does not take these parameters", f"Write '{name}' alone.")
    return ColumnType(kind, (*parameters, 0) if kind == "decimal" and len(parameters) == 1 else parameters)
