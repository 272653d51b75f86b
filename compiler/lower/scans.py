"""Which checks share a scan of their table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from zlib import crc32

from ..sql.aggregates import is_cheap
from ..sql.query import Query
from .forms import Aggregate, CheckQuery, Newest, QueryRows, RowsWhere, RowTotal, Totals


@dataclass(frozen=True, eq=False)
class Scan:
    """Checks that one pass can measure. They have one scope and wait for the same nodes, so it reads no other row."""

    checks: tuple[CheckQuery, ...]


def scans_of(checks: Sequence[CheckQuery], size: int) -> Iterator[Scan]:
    groups: dict[object, list[CheckQuery]] = {}
    for check in checks if size else ():
        if tests_each_row(check) or shared_aggregate(check) or _is_total(check):
            groups.setdefault((check.scope, check.node.check.derived, check.node.needs), []).append(check)
    for batch in (batch for group in groups.values() for batch in _batches(group, size)):
        # Totals alone are better answered from an index or statistics.
        if len(batch) > 1 and not all(map(_is_total, batch)):
            yield Scan(tuple(batch))


def tests_each_row(check: CheckQuery) -> bool:
    """Whether a condition on one row at a time finds its failures."""
    measure = check.measure
    if isinstance(measure, QueryRows):
        return bool(measure.filter) and not measure.query.has_subquery
    return isinstance(measure, RowsWhere) and not check.node.has_subquery


def shared_aggregate(check: CheckQuery) -> Query | None:
    """That of a metric, where a scan can find it beside others and lose no speed."""
    measure = check.measure
    if isinstance(measure, Totals) and isinstance(measure.aggregate, Aggregate) and not check.node.has_subquery:
        return measure.aggregate.sql if is_cheap(measure.aggregate.sql) else None
    return None


def _is_total(check: CheckQuery) -> bool:
    return isinstance(check.measure, Totals) and isinstance(check.measure.aggregate, RowTotal | Newest)


def _batches(checks: list[CheckQuery], size: int) -> Iterator[list[CheckQuery]]:
    """Names choose the cuts, and not positions, so that adding a check moves no others. None is over twice the size."""
    start = 0
    for end, check in enumerate(checks if len(checks) > size else ()):
        if end and (crc32(check.name.encode()) % size == 0 or end - start == 2 * size):
            yield checks[start:end]
            start = end
    yield checks[start:]
