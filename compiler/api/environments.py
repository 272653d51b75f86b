"""`diff` in each environment, since a change to one of them alone weakens checks too."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from ..compare.changes import RANKS, Change, Diff, Finding, worst_first
from ..faults import SqlassayError
from ..read.settings import declared_environments
from ..wording import quoted
from .compilation import Compilation, Options


class Compared(Compilation):
    """One side of a comparison. An old one may predate the environment, and is then taken without any."""

    def __init__(self, path: Path, options: Options, is_old: bool = False) -> None:
        self.path, self.environments = path, declared_environments(path)
        super().__init__(
            path, options | {"env": None} if is_old and options.get("env") not in self.environments else options
        )

    def under(self, environment: str) -> "Compared":
        return Compared(self.path, self.options | {"env": environment})


def with_environments(found: Diff, old: Compared, new: Compared, compare: Callable[[Compared, Compared], Diff]) -> Diff:
    """`found` is the difference outside any environment. It gains what differs only within one."""
    notes = [
        Finding("review", f"the environment {quoted(n)} is gone") for n in old.environments if n not in new.environments
    ]
    changes, downstream = list(found.changes), list(found.downstream)
    for name, declaration in new.environments.items():
        if name not in old.environments:
            notes.append(Finding("review", f"the environment {quoted(name)} is new; --env shows how it differs"))
            continue
        try:
            inner = compare(old.under(name), new.under(name))
        except SqlassayError:  # it may need vars of its own
            if declaration != old.environments[name]:
                notes.append(Finding("review", f"the environment {quoted(name)} changed; compare it with --env"))
            continue
        own = list(_only_in(name, inner, found))
        changes += own
        downstream += inner.downstream if own else ()
    changes += [Change("changed", "project", "project", tuple(notes))] if notes else []
    changes.sort(key=lambda change: (RANKS.index(change.rank), change.owner or ""))
    return replace(found, changes=tuple(changes), downstream=tuple(dict.fromkeys(downstream)))


def _only_in(environment: str, inner: Diff, outer: Diff) -> Iterator[Change]:
    def key(change: Change, finding: Finding) -> object:
        # The words for a whole node hold its tables, which the environment may have mapped.
        return change.name, change.action, finding.rank, change.action in ("added", "removed") or finding.message

    known = {key(change, finding) for change in outer.changes for finding in change.findings}
    for change in inner.changes:
        own = [finding for finding in change.findings if key(change, finding) not in known]
        if own:
            said = (replace(f, message=f"in the environment {quoted(environment)}: {f.message}") for f in own)
            yield replace(change, findings=worst_first(said))
