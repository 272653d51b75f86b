"""Which node of the new plan each node of the old one became. Content decides; a check's name only breaks ties."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import product

from .changes import Finding, is_harmless
from .checks import rank_check
from .meaning import Meaning, location, meaning, name, with_renames
from .snapshot import Definition, Entry, Snapshot
from .versions import Versions

Key = Callable[[Entry], Hashable]

# Among more candidates than this, checks pair in written order, which keeps the time linear.
_MAX_CANDIDATES = 400
_SAME_PURPOSE = {"merge_keys": "duplicates", "expression": "custom_sql"}
_PRESENTATION = {"name", "description", "tags", "samples", "redact", "disabled"}


class Pairing:
    def __init__(self, old: Snapshot, new: Snapshot) -> None:
        self.old, self.new = old, new
        self.successor: dict[Entry, Entry] = {}
        self.predecessor: dict[Entry, Entry] = {}
        self._renamed: dict[str, str] = {}
        self._restated: dict[Entry, Definition] = {}
        self._meanings: dict[Entry, Meaning] = {}
        self._pair_builds()
        self._restated = {e: with_renames(e.definition, self._renamed) for e in old.entries.values() if self._renamed}
        self._meanings.clear()
        self._pair_writes()
        self._replacing = _replacing(old, self.owner) & _replacing(new, self.owner)
        self._pair_checks()

    def definition(self, entry: Entry) -> Definition:
        """In the names of the new plan."""
        return self._restated.get(entry, entry.definition)

    def owner(self, entry: Entry) -> str:
        return name(self.definition(entry)["owner"])

    def meaning(self, entry: Entry) -> Meaning:
        if entry not in self._meanings:
            self._meanings[entry] = meaning(self.definition(entry))
        return self._meanings[entry]

    def versions(self, old: Entry, new: Entry) -> Versions:
        return Versions(self.definition(old), new.definition, self.meaning(old), self.meaning(new))

    def rank_check(self, old: Entry, new: Entry) -> list[Finding]:
        return rank_check(self.versions(old, new), self.owner(new) in self._replacing)

    def place(self, check: Entry) -> Hashable:
        """The rows that it checks."""
        return self.owner(check), location(check.definition.get("rows"))

    def _join(self, old: Entry, new: Entry) -> None:
        self.successor[old], self.predecessor[new] = new, old

    def _unpaired(self, kind: str) -> tuple[list[Entry], list[Entry]]:
        olds = [entry for entry in self.old.of_kind(kind) if entry not in self.successor]
        return olds, [entry for entry in self.new.of_kind(kind) if entry not in self.predecessor]

    def _alike(self, kind: str, key: Key) -> Iterator[tuple[list[Entry], list[Entry]]]:
        """The unpaired nodes of both plans, grouped by a key. None matches nothing."""
        olds, news = self._unpaired(kind)
        if olds and news:
            before, after = grouped(olds, key), grouped(news, key)
            yield from ((group, after[k]) for k, group in before.items() if k is not None and k in after)

    def _pair_in_order(self, kind: str, key: Key) -> None:
        for olds, news in self._alike(kind, key):
            for old, new in zip(olds, news, strict=False):
                self._join(old, new)

    def _pair_builds(self) -> None:
        self._pair_in_order("build", self.owner)
        parts: dict[Entry, list[Entry]] = {}
        read_by: dict[Entry | None, list[str]] = defaultdict(list)
        for plan in (self.old, self.new):
            by_owner = grouped(plan.entries.values(), lambda entry: entry.owner)
            for build in plan.of_kind("build"):
                parts[build] = by_owner[build.owner]
                for parent in build.depends_on:
                    read_by[plan.entries.get(parent)].append(build.name)

        def own(build: Entry, kind: str, key: Key) -> Hashable:
            return frozenset(key(entry) for entry in parts[build] if entry.kind == kind) or None

        def query(build: Entry) -> Hashable:
            return tuple(meaning({"query": with_renames(build.definition.get("query"), self._renamed)}).values())

        def targets(build: Entry) -> Hashable:
            return own(build, "write", lambda write: location(write.definition["target"]))

        def checks(build: Entry) -> Hashable:
            return own(build, "check", lambda check: self._without(check, {"owner", "query", *_PRESENTATION}))

        def readers(build: Entry) -> Hashable:
            return frozenset(read_by[build]) or None

        for key in (lambda build: (query(build), targets(build), checks(build)), targets, query, checks, readers):
            self._pair_renamed(key)

    def _pair_renamed(self, key: Key) -> None:
        """In execution order, so that the SQL of each is read with the new names of those before it."""
        olds, news = self._unpaired("build")
        candidates = grouped(reversed(news), key) if olds else {}
        for old in olds:
            if candidates and (found := key(old)) is not None and candidates.get(found):
                self._join(old, new := candidates[found].pop())
                self._renamed[old.owner.lower()] = new.owner

    def _pair_writes(self) -> None:
        for key in (lambda write: location(write.definition["target"]), lambda write: write.name, self.owner):
            self._pair_in_order("write", key)

    def _pair_checks(self) -> None:
        for old in self.old.of_kind("check"):
            if (new := self.new.entries.get(old.name)) and new.definition == self.definition(old):
                self._join(old, new)
        self._pair_in_order("check", lambda check: self._without(check, set()))
        self._pair_in_order("check", lambda check: self._without(check, {"name"}))
        self._pair_in_order("check", lambda check: self._without(check, _PRESENTATION))

        def purpose(check: Entry) -> Hashable:
            return self.place(check), _SAME_PURPOSE.get(check.definition["type"], check.definition["type"])

        def by_name(check: Entry) -> Hashable:
            return (purpose(check), check.definition["name"]) if "name" in check.definition else None

        def by_columns(check: Entry) -> Hashable:
            return purpose(check), self.meaning(check).get("columns"), self.meaning(check).get("column")

        def by_scope(check: Entry) -> Hashable:
            return by_columns(check), self.meaning(check).get("where")

        def by_rule(check: Entry) -> Hashable:
            return self._without(check, {"subject", *_PRESENTATION})

        for key in (by_name, by_rule):
            self._pair_closest(key, lambda *_: True)
        for key in (by_scope, by_columns):
            self._pair_closest(key, self._could_be_edited)
        self._pair_closest(purpose, self._share_a_column)
        self._pair_in_order("check", lambda check: self._without(check, {"owner", "rows", *_PRESENTATION}))

    def _without(self, check: Entry, keys: set[str]) -> Hashable:
        return frozenset(item for item in self.meaning(check).items() if item[0] not in keys)

    def _could_be_edited(self, old: Entry, new: Entry) -> bool:
        """Of two queries with other names and other SQL, one was removed and one added."""
        return not {"query", "condition"} & old.definition.keys() or is_harmless(self.rank_check(old, new))

    def _share_a_column(self, old: Entry, new: Entry) -> bool:
        return bool(self.meaning(old).get("columns", frozenset()) & self.meaning(new).get("columns", frozenset()))

    def _pair_closest(self, key: Key, may_pair: Callable[[Entry, Entry], bool]) -> None:
        for olds, news in self._alike("check", key):
            is_small = len(olds) * len(news) <= _MAX_CANDIDATES
            pairs = [pair for pair in (product if is_small else zip)(olds, news) if may_pair(*pair)]
            for old, new in sorted(pairs, key=self._distance) if is_small and len(pairs) > 1 else pairs:
                if old not in self.successor and new not in self.predecessor:
                    self._join(old, new)

    def _distance(self, pair: tuple[Entry, Entry]) -> tuple[int, bool]:
        return len(self.rank_check(*pair)), pair[0].name != pair[1].name


def grouped(entries: Iterable[Entry], key: Key) -> dict[Hashable, list[Entry]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[key(entry)].append(entry)
    return dict(groups)


def _replacing(plan: Snapshot, owner: Callable[[Entry], str]) -> set[str]:
    return {owner(write) for write in plan.of_kind("write") if write.definition["strategy"] == "replace"}
