"""Whether the checks of the new plan, between them, still catch all that an old check caught."""

from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property

from .changes import is_harmless
from .checks import rank_check
from .meaning import name
from .pairing import Pairing
from .snapshot import Entry

# Past this many checks of one type on one column, the rest are not tried, and a weakening stands.
_MAX_TRIED = 50


class Cover:
    def __init__(self, pairing: Pairing) -> None:
        self._pairing = pairing

    def of(self, old: Entry) -> list[Entry]:
        """The checks that cover it, or none if any part of it is left open."""
        was, found = self._pairing.meaning(old), []
        for part in self._parts(old):
            keys = self._keys(old, part.get("columns") or [None])
            candidates = (new for key in keys for new in self._by_column.get(key, [])[:_MAX_TRIED])
            for new in candidates:
                versions = replace(self._pairing.versions(old, new), was=was | part)
                if is_harmless(rank_check(versions)):
                    found.append(new)
                    break
            else:
                return []
        return list(dict.fromkeys(found))

    def _parts(self, check: Entry) -> list[dict[str, frozenset[str] | None]]:
        """What it asks for, in the pieces that different checks could each take over."""
        was = self._pairing.meaning(check)
        columns = was.get("columns")
        is_strict = all(was.get(limit, "0") == "0" for limit in ("warn_above", "fail_above"))
        if is_strict and columns and was["type"] in ("not_null", "columns"):
            return [{"columns": frozenset([column])} for column in sorted(columns)]
        whole = {"columns": columns}
        if is_strict and "min" in was and "max" in was:
            return [whole | {"min": None}, whole | {"max": None}]
        return [whole]

    def _keys(self, check: Entry, columns: frozenset[str] | list[None]) -> list[Hashable]:
        return [(self._pairing.place(check), check.definition["type"], column) for column in sorted(columns, key=str)]

    @cached_property
    def _by_column(self) -> dict[Hashable, list[Entry]]:
        index: dict[Hashable, list[Entry]] = {}
        for check in self._pairing.new.of_kind("check"):
            for key in self._keys(check, frozenset(map(name, check.definition.get("columns", ()))) or [None]):
                index.setdefault(key, []).append(check)
        return index
