"""Whether the checks of the new plan, between them, still catch all that an old check caught."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import cached_property

from .changes import is_harmless
from .checks import rank_check, traits
from .meaning import Meaning, name
from .pairing import Pairing, grouped
from .snapshot import Entry

# So many are tried of each sort of candidate. If the one that covers a check is not among them, its weakening stands.
_MAX_TRIED = 8


class Cover:
    def __init__(self, pairing: Pairing) -> None:
        self._pairing = pairing
        self._by_filter: dict[Hashable, dict[Hashable, list[Entry]]] = {}

    def of(self, old: Entry) -> list[Entry]:
        """The checks that cover it, or none if any part of it is left open."""
        found = []
        for part in _parts(self._pairing.meaning(old)):
            for new in self._candidates(old, part):
                if is_harmless(rank_check(replace(self._pairing.versions(old, new), was=part))):
                    found.append(new)
                    break
            else:
                return []
        return list(dict.fromkeys(found))

    def _candidates(self, old: Entry, part: Meaning) -> Iterator[Entry]:
        """Checks of its type on its columns: those with its filter, those with none, and the rest if they are few."""
        for column in sorted(part.get("columns", ())) or [None]:
            key = (self._pairing.place(old), part["type"], column)
            alike = self._by_column.get(key, [])
            if len(alike) <= _MAX_TRIED:
                yield from alike
                continue
            if key not in self._by_filter:
                self._by_filter[key] = grouped(alike, lambda check: self._pairing.meaning(check).get("where"))
            for where in dict.fromkeys([part.get("where"), None]):
                yield from self._by_filter[key].get(where, [])[:_MAX_TRIED]

    @cached_property
    def _by_column(self) -> dict[Hashable, list[Entry]]:
        index: dict[Hashable, list[Entry]] = {}
        for check in self._pairing.new.of_kind("check"):
            for column in set(map(name, check.definition.get("columns", ()))) or [None]:
                index.setdefault((self._pairing.place(check), check.definition["type"], column), []).append(check)
        return index


def _parts(check: Meaning) -> list[Meaning]:
    """What it asks for, in the pieces that different checks could each take over."""
    if any(check.get(limit, "0") != "0" for limit in ("warn_above", "fail_above")):
        return [check]  # failures that are split up may each stay under the threshold
    if traits(check["type"]).is_per_column and "columns" in check and not check.get("only"):
        return [_on_one_column(check, column) for column in sorted(check["columns"])]
    if "min" in check and "max" in check:
        return [{key: value for key, value in check.items() if key != bound} for bound in ("min", "max")]
    return [check]


def _on_one_column(check: Meaning, column: str) -> Meaning:
    part = check | {"columns": frozenset([column])}
    if check["type"] == "types":
        part["types"] = frozenset(pair for pair in check["types"] if pair[0] == column)
    return part
