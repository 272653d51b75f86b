"""Contracts in the Open Data Contract Standard. Each object becomes the table file that says the same."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ...faults import Code, Faults
from ...model import Check, Dataset, Types, Unrunnable
from ...names import Name, Namer
from ..schema import validate
from ..settings import Settings
from ..tables import read_tables
from ..yaml_tree import Node, from_data
from .column_types import column_type
from .elements import Contract, Finding, Listed, Object, Wanted
from .implied import implied_rules
from .promises import freshness_rules, relationship_rules
from .quality import quality_rules

_NOT_RUN = "this rule of the contract cannot be run"
_REMEDY = "Write it as a rule of 'type: sql', or check it by other means."


def read_contracts(
    documents: list[Node], settings: Settings, gate_all: bool, environment: str | None, faults: Faults
) -> Iterator[Dataset]:
    for document in documents:
        validate(document, "odcs.schema.json", faults)
        if not document.sound:
            continue
        with faults.collecting():
            contract = Contract(document, settings, environment, faults)
            promised = freshness_rules(contract)
            for listed in (finding for finding in promised.pop(None, []) if isinstance(finding, Listed)):
                _warn(listed, faults)
            if not contract.objects:
                faults.warn(Code.UNUSED, document.place, "this contract has no 'schema'", "List its tables there.")
            for table in contract.objects:
                found = [*implied_rules(table), *relationship_rules(table), *promised.get(table, [])]
                found += quality_rules(table, faults)
                yield from _dataset(table, found, replace(settings, dialect=contract.dialect), gate_all, faults)


def _dataset(table: Object, found: list[Finding], settings: Settings, gate: bool, faults: Faults) -> list[Dataset]:
    types = {column: type_ for column in table.columns if (type_ := column_type(column))}
    if table.file and types:
        found.append(Listed(table.node.place, "types", "a file gets no check on types"))
        types = {}
    if untyped := [column.name for column in table.columns if column not in types]:
        found.insert(0, Wanted(table.node.place, "columns", {"name": "columns", "columns": untyped}))
    wanted = [finding for finding in found if isinstance(finding, Wanted)]
    entry = _table_file(table, wanted or [Wanted(table.node.place, "row_count", {"min": 0})])
    first = [Check(Types(tuple(Name.parse(c.name) for c in types), tuple(types.values())), "types", entry.place)]
    last = [_skipped(finding, faults) for finding in found if isinstance(finding, Listed)]
    return [
        replace(
            dataset,
            checks=(*first * bool(types), *(c for c in dataset.checks if wanted or not types or c.vouches), *last),
        )
        for dataset in read_tables([entry], settings, gate, faults)
    ]


def _table_file(table: Object, wanted: list[Wanted]) -> Node:
    """A rule that the contract states twice, such as `required` on a key, is one check."""
    place, properties = table.node.place, table.properties
    settings = {
        "file" if table.file else "table": table.file or table.name,
        "tags": table.node.section("tags"),
        "derive": {p.name: p.path for p in properties if p.parent and p.is_readable},
        "redact": sorted({p.column.name for p in properties if p.is_sensitive}),
    }
    entry = from_data({key: value for key, value in settings.items() if getattr(value, "data", value)}, place)
    unique = {repr(from_data({check.type: check.options}, place).data): check for check in reversed(wanted)}
    kept, namer = set(map(id, unique.values())), Namer()
    checks = [from_data({check.type: _named(check, namer)}, check.place) for check in wanted if id(check) in kept]
    entry.put(from_data("checks", place), from_data(checks, place))
    return entry


def _named(check: Wanted, namer: Namer) -> object:
    if not isinstance(check.options, dict) or "name" not in check.options:
        return check.options
    return {**check.options, "name": namer.claim(_as_name(check.options["name"]))}


def _as_name(text: str) -> str:
    """`nullValues on A` becomes `null_values_on_a`."""
    name = "_".join(re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", text).lower()))
    return name if name[:1].isalpha() else f"rule_{name}".rstrip("_")


def _skipped(listed: Listed, faults: Faults) -> Check:
    _warn(listed, faults)
    name, place = _as_name(listed.name), listed.place
    return Check(Unrunnable(), name, place, disabled=True, why_off=_NOT_RUN, description=listed.reason)


def _warn(listed: Listed, faults: Faults) -> None:
    faults.warn(Code.NOT_RUN, listed.place, f"'{_as_name(listed.name)}' is not run: {listed.reason}", _REMEDY)
