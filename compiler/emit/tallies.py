"""The report's `rows`: which checks have rows in scope, and which of them share one count."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..caching import cached_property
from ..dialect.text import digest
from ..lower.forms import BadMergeKeys, CheckQuery, Misfits, Newest, Objections, QueryRows, Series, Totals
from ..lower.scans import Scan
from ..lower.steps import Checks, Program, Publish
from ..names import Table
from .checks import CheckSql
from .operands import Rows

if TYPE_CHECKING:
    from .spelling import Spelling

NO_ROWS = "no rows to check"


@dataclass(frozen=True)
class Tally:
    """One count of the rows in a scope. Its time is shared evenly by `checks`, where an engine can tell it."""

    name: str  # unlike that of any other scope, and of any node
    checks: list[CheckSql]  # it gives these their `rows`
    scanned: list[CheckSql]  # those of them that the same pass can measure

    @cached_property
    def rows(self) -> Rows:
        """`rows.where()` gives the rows to count."""
        first = self.scanned[0] if self.scanned else min(self.checks, key=lambda check: len(check.node.check.derived))
        return first.rows_for([check.form for check in self.scanned or [first]])

    @cached_property
    def build(self) -> str | None:
        """The node that has counted these very rows by building them, unless a scan passes over them anyway."""
        dataset = self.rows.staged
        if not dataset or dataset.storage != "table" or any(write.newer_by for write in dataset.writes):
            return None
        if any(check.quarantines for check in dataset.checks) and not self.checks[0].node.check.quarantines:
            return None
        return self.needs[0] if len(self.needs) == 1 and len(self.scanned) < 2 and not self.rows.filter else None

    @cached_property
    def needs(self) -> list[str]:
        """The nodes that all its checks wait for. If one is not clear, no check asks for the count."""
        return [name for name in self.checks[0].node.needs if all(name in check.node.needs for check in self.checks)]

    @property
    def is_shared(self) -> bool:
        return len(self.checks) > 1

    @cached_property
    def measured(self) -> set[str]:
        return {check.name for check in self.scanned}

    @property
    def is_dear(self) -> bool:
        """Whether it would read a whole table, of which its checks may read only an index or a partition."""
        only_some = all(_may_read_little(check.form) for check in self.checks)
        return only_some and len(self.scanned) < 2 and not self.rows.filter and not self.rows.staged


class Tallies:
    def __init__(self, spelling: "Spelling") -> None:
        self._spelling = spelling
        self._names: dict[object, dict[str, str]] = {}  # by the arguments of `of`, which the steps call first

    def template_functions(self) -> dict[str, Any]:
        return {"tallies": self.of, "tally_names": self.names, "has_values": self.has_values, "NO_ROWS": NO_ROWS}

    def of(self, checks: Sequence[CheckQuery], scans: Sequence[Scan] = (), relation: str | None = None) -> list[Tally]:
        """For checks on one relation: each of their shared scans, and one more for each scope that has none."""
        scopes: dict[tuple[str, ...], list[CheckQuery]] = {}
        for check in filter(self._has_rows, checks):
            scopes.setdefault(_scope(check), []).append(check)
        found = [t for scope, group in scopes.items() for t in self._split(_name(scope), group, scans, relation)]
        if not relation:
            self._names[*checks, *scans] = {check.name: t.build or t.name for t in found for check in t.checks}
        return found

    def _split(
        self, name: str, group: list[CheckQuery], scans: Sequence[Scan], relation: str | None
    ) -> Iterator[Tally]:
        spelled = {check: self._spelling.check(check, relation) for check in group}
        own = [[spelled[check] for check in scan.checks] for scan in scans if scan.checks[0] in spelled]
        in_scans = {check for scan in own for check in scan}
        rest = [check for check in spelled.values() if check not in in_scans]
        if own and all(set(own[0][0].node.needs) <= set(check.node.needs) for check in rest):
            yield Tally(name, [*own[0], *rest], own.pop(0))
        elif rest:  # a count reads every row anyway, so it can measure a check that has no other to share with
            needs = Tally(name, rest, []).needs
            fit = (check for check in rest if check.tests_each_row or check.aggregate or check.shape == "count")
            scanned = [check for check in fit if len(check.node.needs) == len(needs)]
            scanned = [check for check in scanned if check.node.check.derived == scanned[0].node.check.derived]
            yield Tally(name, rest, scanned[: self._spelling.dialect.checks_per_scan])
        for scan in own:
            yield Tally(f"{name} {scan[0].name}", scan, scan)

    def names(self, program: Program) -> dict[str, str]:
        """Where each check's rows are found, by the check's name: under that of a tally, or of its `build`."""
        found: dict[str, str] = {}
        for step in program.inner_steps:
            if isinstance(step, Checks):
                found |= self._names_for(step.checks, step.scans)
            elif isinstance(step, Publish):
                found |= self._names_for(step.after, ())
        return found

    def _names_for(self, checks: Sequence[CheckQuery], scans: Sequence[Scan]) -> dict[str, str]:
        if (*checks, *scans) not in self._names:
            self.of(checks, scans)
        return self._names[*checks, *scans]

    def has_values(self, program: Program) -> bool:
        """Whether the script's results need `measured`, `expected_min` and `expected_max`."""
        totals = (check for check in _checks_of(program) if isinstance(check.measure, Totals))
        return bool(program.plan.history) or any(self._spelling.check(check).has_value for check in totals)

    def _has_rows(self, check: CheckQuery) -> bool:
        """A catalog has none, and a contract or a query may be about other tables."""
        if isinstance(check.measure, QueryRows):
            return self._spelling.user_sql.reads(check.measure.query, check.node.dataset)
        return not isinstance(check.measure, Misfits | Objections | BadMergeKeys)


def _may_read_little(check: CheckQuery) -> bool:
    measure = check.measure
    return (
        isinstance(measure.aggregate, Newest | Series)
        if isinstance(measure, Totals)
        else isinstance(measure, QueryRows)
    )


def _scope(check: CheckQuery) -> tuple[str, ...]:
    node = check.node
    if isinstance(node.dataset.rows, Table) and node.dataset.storage == "existing" and not check.scope:
        return (node.dataset.name,)
    parts: tuple[str, ...] = (node.dataset.place.file.path, node.check.subject, check.scope.text if check.scope else "")
    return (node.dataset.name, *parts, *("before any is set aside",) * node.check.quarantines)


def _name(scope: tuple[str, ...]) -> str:
    return f"{scope[0]} {digest(repr(scope[1:]))[:8]}" if scope[1:] else f"all {scope[0]}"


def _checks_of(program: Program) -> Iterator[CheckQuery]:
    for step in program.inner_steps:
        yield from step.checks if isinstance(step, Checks) else step.after if isinstance(step, Publish) else ()
