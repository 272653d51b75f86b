"""The rules that a contract's properties imply."""

from collections.abc import Iterator
from decimal import Decimal

from ...faults import ProjectError
from ...regex_search import as_whole_value
from ..patterns import portable_regex
from ..yaml_tree import Node, scalar
from .column_types import column_type
from .elements import Finding, Listed, Object, Property, Wanted

_FORMATS = {"email": "email", "uuid": "uuid", "uri": "url", "url": "url", "ipv4": "ipv4"}
_TEXT_FORMATS = ("string", None)  # a date's or a number's format says how it is written, or how wide it is
_NOT_RUN = ("minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties", "dimensions", "normalized")


def implied_rules(table: Object) -> Iterator[Finding]:
    parts = [column for column in table.columns if column.node.data_of("primaryKey")]
    key = sorted(parts, key=lambda column: column.node.data_of("primaryKeyPosition", -1))
    for column in table.properties:
        yield from column.as_run(_of_property(column, is_whole_key=key == [column]))
    if key:
        yield Wanted(key[0].node.keys["primaryKey"].place, "unique", [column.name for column in key])


def _of_property(column: Property, is_whole_key: bool) -> Iterator[Finding]:
    node, name = column.node, column.name
    # A struct that is itself NULL lacks no field.
    scope = {"where": f"{column.parent.path} IS NOT NULL"} if column.parent else {}
    required = column.parent.node.section("logicalTypeOptions").section("required").each() if column.parent else []
    demands = [node.keys[key] for key in ("required", "primaryKey") if node.data_of(key)]
    if demands := demands + [entry for entry in required if entry.text == node.text_of("name")]:
        yield Wanted(demands[0].place, "not_null", {"column": name, **scope})
    if node.data_of("unique") and not is_whole_key:
        yield Wanted(node.keys["unique"].place, "unique", {"columns": [name], "nulls": "distinct"})
    if values := [value for entry in node.section("enum").each() if (value := entry.get("value"))]:
        filled = list(map(column.table.contract.filled, values))
        yield Wanted(node.keys["enum"].place, "accepted_values", {"column": name, "values": filled})
    yield from _of_options(column, node.section("logicalTypeOptions"))


def _of_options(column: Property, options: Node) -> Iterator[Finding]:
    name, given = column.name, {key.text: column.table.contract.filled(value) for key, value in options.entries()}
    given = {key: value for key, value in given.items() if value.data is not None}
    yield from _of_bounds(name, given)
    if lengths := {end: given[f"{end}Length"] for end in ("min", "max") if f"{end}Length" in given}:
        yield Wanted(next(iter(lengths.values())).place, "length", {"column": name, **lengths})
    if regex := given.get("pattern"):
        yield searched(regex, name, {})
    if (form := given.get("format")) and column.node.text_of("logicalType") in _TEXT_FORMATS:
        if known := _FORMATS.get(form.text.lower()):
            yield Wanted(form.place, "pattern", {"name": f"format_{name}", "column": name, "format": known})
        else:
            yield Listed(form.place, f"format_{name}", f"there is no check for the format '{form.text}'")
    if step := given.get("multipleOf"):
        yield _multiple_of(column, step)
    for key in (key for key in _NOT_RUN if key in given and given[key].data is not False):
        yield Listed(given[key].place, f"{key}_{name}", "it is about the inside of an array or an object")
    listed = {inner.text_of("name") for inner in column.node.section("properties").each()}
    for field in (field for field in options.section("required").each() if field.text not in listed):
        yield Listed(field.place, f"not_null_{name}__{field.text}", "it is not among the object's properties")


def _of_bounds(name: str, given: dict[str, Node]) -> Iterator[Finding]:
    """An exclusive bound is an inclusive one, and a rejected value. Before 3.1 it was a flag on the bound."""
    rejected, ranges = [], []
    for end, word in (("min", "Minimum"), ("max", "Maximum")):
        inclusive, exclusive = given.get(word.lower()), given.get(f"exclusive{word}")
        if exclusive and isinstance(exclusive.data, bool):
            exclusive = inclusive if exclusive.data else None
        rejected += [exclusive] if exclusive else []
        ranges += [(end, bound) for bound in dict.fromkeys((inclusive, exclusive)) if bound]
    for bounds in [dict(ranges)] if len(dict(ranges)) == len(ranges) else [dict([pair]) for pair in ranges]:
        if bounds:
            yield Wanted(next(iter(bounds.values())).place, "range", {"column": name, **bounds})
    if rejected:
        yield Wanted(rejected[0].place, "rejected_values", {"column": name, "values": rejected})


def searched(regex: Node, column: str, options: dict[str, object]) -> Finding:
    """The standard's patterns are found anywhere in a value."""
    whole = scalar(regex.place, as_whole_value(regex.text), plain=False)
    try:
        portable_regex(whole)
    except ProjectError as error:
        return Listed(regex.place, f"pattern_{column}", error.faults[0].message.partition(", near character")[0])
    return Wanted(regex.place, "pattern", {"column": column, "regex": whole, **options})


def _multiple_of(column: Property, step: Node) -> Finding:
    name, declared = f"multiple_of_{column.name}", column_type(column)
    if not isinstance(step.data, int | float) or step.data <= 0:
        return Listed(step.place, name, "'multipleOf' is not a number above 0")
    is_exact = declared and not declared.others and declared.kind in ("integer", "decimal")
    # A float's remainder is seldom 0: 0.3 is no multiple of 0.1.
    value = column.path if is_exact else f"CAST({column.path} AS DECIMAL(38, 10))"
    sql = f"{column.path} IS NULL OR MOD({value}, {Decimal(step.text):f}) = 0"
    return Wanted(step.place, "expression", {"name": name, "sql": sql})
