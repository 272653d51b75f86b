"""What a node has stopped or started waiting for."""

from collections.abc import Iterator

from ..wording import listed
from .changes import Finding
from .pairing import Pairing
from .snapshot import Entry, Snapshot


class Edges:
    def __init__(self, pairing: Pairing) -> None:
        self._pairing = pairing
        self._checked_before, self._checked_now = self._checked(pairing.old), self._checked(pairing.new)

    def _checked(self, plan: Snapshot) -> set[str]:
        return {self._pairing.owner(check) for check in plan.of_kind("check") if _is_on(check)}

    def findings(self, old: Entry, new: Entry) -> Iterator[Finding]:
        before, now = _waits(old, self._pairing.old), _waits(new, self._pairing.new)
        if new.kind != "check":  # a check waits for another only as a part of their write
            yield from self._gates(before, now)
        if new.kind != "write":  # a write waits for its own build, which its definition names
            yield from self._inputs(before, now)

    def _gates(self, before: dict[Entry, bool], now: dict[Entry, bool]) -> Iterator[Finding]:
        """A check that came, went or was turned off is a change of its own, and not one of each write behind it."""
        pairing = self._pairing
        old, new = ([e for e, blocks in side.items() if blocks and e.kind == "check"] for side in (before, now))
        if lost := self._dropped(old, new, pairing.successor, self._checked_now):
            yield Finding("weakened", f"is no longer held back by {lost}")
        # Where an upgrade alone brought a gate, the project has not changed.
        new = [check for check in new if not (twin := pairing.predecessor.get(check)) or not twin.predates_gate]
        if gained := self._dropped(new, old, pairing.predecessor, self._checked_before):
            yield Finding("tightened", f"is now held back by {gained}")

    def _dropped(self, gates: list[Entry], others: list[Entry], twin: dict[Entry, Entry], checked: set[str]) -> str:
        """In words, those of one plan's gates that the other plan could have had, and has not."""
        owner, kept = self._pairing.owner, set(others)
        gone = ({owner(check) for check in gates} - {owner(check) for check in others}) & checked
        singles = [
            check.name
            for check in gates
            if (other := twin.get(check)) and other not in kept and _is_on(other) and owner(other) == owner(check)
            if owner(check) not in gone
        ]
        whole = f"the checks of {listed(sorted(gone))}" if gone else ""
        return " and ".join(filter(None, [whole, listed(singles)]))

    def _inputs(self, before: dict[Entry, bool], now: dict[Entry, bool]) -> Iterator[Finding]:
        successor = self._pairing.successor
        old = {successor.get(entry, entry): blocks for entry, blocks in before.items() if entry.kind != "check"}
        new = {entry: blocks for entry, blocks in now.items() if entry.kind != "check"}
        if old == new:
            return
        lost = [e for e, blocks in old.items() if blocks and e.kind == "write" and not new.get(e)]
        gained = [e for e, blocks in new.items() if blocks and e.kind == "write" and not old.get(e)]
        if lost:
            yield Finding("weakened", f"is no longer held back when {listed(e.name for e in lost)} fails")
        if gained:
            yield Finding("tightened", f"is now held back when {listed(e.name for e in gained)} fails")
        said = {*lost, *gained}
        for message, side, other in (("no longer waits for", old, new), ("now waits for", new, old)):
            if names := [e.name for e, blocks in side.items() if other.get(e) != blocks and e not in said]:
                yield Finding("review", f"{message} {listed(names)}")


def _waits(entry: Entry, plan: Snapshot) -> dict[Entry, bool]:
    """What it waits for, and whether each can hold it back."""
    after = set(entry.after)
    return {plan.entries[name]: name not in after for name in entry.depends_on if name in plan.entries}


def _is_on(check: Entry) -> bool:
    return not check.definition.get("disabled")
