"""The type that a property promises."""

import re
from contextlib import suppress

from ...column_types import ColumnType
from ...faults import ProjectError
from ..declared_types import read_column_type
from ..yaml_tree import scalar
from .elements import Property

# A logical type is wider than one of our kinds.
_LOGICAL = {
    "string": ColumnType("text", others=("uuid", "enum", "inet")),
    "integer": ColumnType("integer"),
    "number": ColumnType("decimal", others=("integer", "float", "money")),
    "boolean": ColumnType("boolean"),
    "date": ColumnType("date", others=("timestamp", "timestamptz")),  # before 3.1 it was the only type for times
    "timestamp": ColumnType("timestamp", others=("timestamptz",)),
    "time": ColumnType("time"),
    "array": ColumnType("array", others=("json",)),
    "map": ColumnType("map", others=("json",)),
}
# Names in catalogs, which a contract that was made from one carries.
_CATALOG_NAMES = {"serial": "integer", "bigserial": "integer", "smallserial": "integer", "bpchar": "text"}


def column_type(column: Property) -> ColumnType | None:
    """Its physical type where we know that, and else what its logical type allows."""
    if physical := column.node.get("physicalType"):
        name = re.sub(r"\[\d+\]$|<.*>$", "", column.table.contract.filled(physical).text.lower())
        with suppress(ProjectError):
            declared = read_column_type(scalar(physical.place, _CATALOG_NAMES.get(name, name), plain=False))
            # Snowflake's and Oracle's NUMBER may be whole.
            return _LOGICAL["number"] if name == "number" else declared
        if column.node.text_of("logicalType") == "string":
            return None  # such as xml, which is no kind of ours
    return _LOGICAL.get(column.node.text_of("logicalType") or "")
