"""The rules that name their columns by reference: relationships, and service levels."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal

from ...faults import Code, refusal
from ..yaml_tree import Node
from .elements import Contract, Finding, Listed, Object, Property, Wanted

_UNITS = {1: "s sec second", 60: "m min minute", 3600: "h hr hour", 86_400: "d day", 604_800: "w week"}
_UNITS[365 * 86_400] = "y yr year"
_SECONDS = {
    name + plural: seconds for seconds, names in _UNITS.items() for name in names.split() for plural in ("", "s")
}
_SECONDS.pop("ms")  # which is no plural of minute
_FRESHNESS = ("latency", "ly", "freshness")
_NAMES_THE_DATA = ("retention", "re")  # the other levels are about the service


def relationship_rules(table: Object) -> Iterator[Finding]:
    for relationship in table.node.section("relationships").each():
        ends = relationship.section("from").each()
        columns = [found for end in ends if (found := _property(table.contract, end)) and found.table is table]
        if not ends or len(columns) < len(ends):
            message = f"'from' does not name properties of '{table.node.text_of('name')}'"
            raise refusal(Code.REFERENCE, relationship.section("from").place, message, "Write each as object.property.")
        yield _reference(relationship, columns)
    for column in table.properties:
        relationships = column.node.section("relationships").each()
        yield from column.as_run(_reference(relationship, [column]) for relationship in relationships)


def _reference(relationship: Node, columns: list[Property]) -> Finding:
    contract, ends = columns[0].table.contract, relationship.section("to").each()
    names = [column.name for column in columns]
    parents = [_column(contract, end) for end in ends]
    known = [parent for parent in parents if parent]
    if len(known) < len(parents):
        return Listed(relationship.place, "_".join(["references", *names]), "its other end is no column that we know")
    if len({table for table, _ in known}) != 1 or len(known) != len(columns):
        message = f"'to' must name {len(columns)} of one object's properties, as 'from' does"
        raise refusal(Code.REFERENCE, relationship.section("to").place, message, "Write each as object.property.")
    options = {"columns": names, "to": known[0][0], "to_columns": [column for _, column in known]}
    return Wanted(relationship.place, "references", options)


def _column(contract: Contract, end: Node) -> tuple[str, str] | None:
    """A table and its column. One that the contract does not describe is taken as it is written."""
    if found := _property(contract, end):
        return None if found.parent else (found.table.name, found.name)
    text = contract.filled(end).text
    table, _, column = text.rpartition(".")
    if not table or "/" in text or "#" in text or contract.is_local:
        return None
    described = next((other for other in contract.objects if other.node.text_of("name") == table), None)
    return described.name if described else contract.qualified(table), column


def _property(contract: Contract, reference: Node) -> Property | None:
    """By `object.property`, in logical or else physical names, or by `schema/<id>/properties/<id>`."""
    return contract.properties_by_reference.get(contract.filled(reference).text.lstrip("#/").strip().lower())


def freshness_rules(contract: Contract) -> dict[Object | None, list[Finding]]:
    """By the object that each is about, if there is one."""
    found: dict[Object | None, list[Finding]] = defaultdict(list)
    for level in contract.node.section("slaProperties").each():
        name = (level.text_of("property") or "").lower()
        if name not in (*_FRESHNESS, *_NAMES_THE_DATA):
            continue
        elements = level.get("element") or contract.node.section("slaDefaultElement")
        for element in elements.text.split(","):
            column = _property(contract, Node.at(elements.place, element, element))
            finding = _freshness(contract, level, name, column, element.strip())
            found[column.table if column else None] += column.as_run(iter([finding])) if column else [finding]
    return found


def _freshness(contract: Contract, level: Node, name: str, column: Property | None, element: str) -> Finding:
    if not column:
        problem = f"its element '{element}' is no property of this contract" if element else "it names no element"
        return Listed(level.place, name, problem)
    if name in _NAMES_THE_DATA:
        return Listed(level.place, f"retention_{column.name}", "it may mean at least or at most so long")
    value, unit = contract.filled(level.section("value")), (contract.text(level, "unit") or "").lower()
    if type(value.data) not in (int, float) or value.data < 0 or unit not in _SECONDS:
        return Listed(level.place, f"freshness_{column.name}", "it is not a number with a unit of time, such as 4 d")
    seconds = int(Decimal(value.text) * _SECONDS[unit])
    size = next(size for size in (86_400, 3600, 60, 1) if seconds % size == 0)
    return Wanted(level.place, "freshness", {"column": column.name, "max_age": f"{seconds // size}{_UNITS[size][0]}"})
