"""For engines where a count of the rows in scope rides with a check or a scan, and the report looks it up."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from ...lower.forms import CheckQuery
from ...lower.scans import Scan, tests_each_row
from ...lower.steps import Checks, Program, Publish, Stage
from ..checks import CheckSql
from ..tallies import Tallies, Tally

if TYPE_CHECKING:
    from ..spelling import Spelling


class Count(NamedTuple):
    """How one check comes by its `rows`."""

    tally: Tally
    is_first: bool  # of its tally, so a scan stands before it
    must_count: bool  # no build has counted, and no check before it is sure to have run

    @property
    def key(self) -> str:
        """The name under which the count is kept."""
        return self.tally.build or self.tally.name

    @property
    def shared(self) -> list[CheckSql]:
        """The checks whose failures one scan counts beside the rows, if there are several."""
        checks = [check for check in self.tally.scanned if check.tests_each_row]
        return checks if len(checks) > 1 else []

    @property
    def shared_with_metrics(self) -> list[CheckSql]:
        """The same, for an engine whose scan can keep a metric's value too."""
        checks = [check for check in self.tally.scanned if check.tests_each_row or check.aggregate]
        return checks if len(checks) > 1 else []


def counts_of(
    spelling: "Spelling", checks: Sequence[CheckQuery], scans: Sequence[Scan] = (), relation: str | None = None
) -> dict[str, Count]:
    """By the names of those checks that have rows."""
    counts, position = {}, {check.name: index for index, check in enumerate(checks)}
    for tally in Tallies(spelling).of(checks, scans, relation):
        is_counted = bool(tally.build)
        for index, check in enumerate(sorted(tally.checks, key=lambda check: position[check.name])):
            counts[check.name] = Count(tally, not index, not is_counted)
            is_counted = is_counted or len(check.node.needs) == len(tally.needs)
    return {name: count for name, count in counts.items() if not count.tally.is_dear}


def counted_by(spelling: "Spelling", program: Program) -> dict[str, tuple[str, int]]:
    """For each node that has rows: the key of their count, and among how many checks a scan's time is shared."""
    keys: dict[str, tuple[str, int]] = {}
    for step in program.inner_steps:
        counts = counts_of(spelling, step.checks, step.scans) if isinstance(step, Checks) else {}
        if isinstance(step, Stage):
            keys[step.node.name] = (step.node.name, 0)
        elif isinstance(step, Publish):
            keys[step.node.name], counts = (step.node.build, 0), counts_of(spelling, step.after)
        keys |= {
            name: (count.key, len(count.tally.checks) * bool(count.shared_with_metrics))
            for name, count in counts.items()
        }
    return keys


def has_shared_scans(program: Program) -> bool:
    scans = (scan for step in program.steps if isinstance(step, Checks) for scan in step.scans)
    return any(sum(map(tests_each_row, scan.checks)) > 1 for scan in scans)


def template_functions(spelling: "Spelling") -> dict[str, Any]:
    return {function.__name__: partial(function, spelling) for function in (counts_of, counted_by)}
