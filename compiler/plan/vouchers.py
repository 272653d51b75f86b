"""A misspelt name under `redact` would hide nothing. So a check shows no value until the redacted columns are found."""

from collections.abc import Iterable, Mapping, Sequence

from ..model import Check, Columns, Dataset, File, Types
from ..names import Table
from .index import RowsIndex
from .lineage import Lineage
from .nodes import Voucher
from .order import reachable, strong_components


class Vouchers:
    """They follow rows as redaction does: into other datasets, and through the tables that those write."""

    def __init__(
        self, checks: Mapping[Dataset, Sequence[tuple[str, Check]]], lineage: Lineage, index: RowsIndex[Voucher]
    ) -> None:
        self._lineage, self._index = lineage, index
        self._before: dict[Voucher, set[Dataset]] = {}  # the datasets that its table is made from
        for dataset, named in checks.items():
            for name, check in named:
                if check.vouches and isinstance(check.rule, Columns) and isinstance(dataset.rows, Table | File):
                    index.add(dataset.rows, voucher := Voucher(name, dataset.rows, check.rule.columns))
                    self._before[voucher] = reachable(self._writers([dataset.rows]), self._origins)
        self._of: dict[Dataset, set[Voucher]] = {}
        for group in strong_components(checks if index else (), self._origins):
            own = set(index.find(rows for dataset in group for rows in lineage.inputs(dataset)))
            above = (self._of.get(origin, ()) for dataset in group for origin in self._origins(dataset))
            self._of |= dict.fromkeys(group, own.union(*above))

    def of(self, check: Check, staged: Sequence[Dataset], stored: Sequence[Table | File]) -> tuple[Voucher, ...]:
        """For a check on the first of `staged`. It cannot wait for a table that is made from its own rows.

        A count shows no value, but waits too: only checks that wait for the same nodes can share a scan.
        """
        if not self._index or check.disabled or isinstance(check.rule, Columns | Types):
            return ()
        above = (self._of.get(dataset, ()) for dataset in (*staged, *self._writers(stored)))
        found = set(self._index.find(stored)).union(*above)
        return tuple(sorted((v for v in found if staged[0] not in self._before[v]), key=lambda v: v.name))

    def _origins(self, dataset: Dataset) -> list[Dataset]:
        return [*self._lineage.reads[dataset], *self._writers(self._lineage.inputs(dataset))]

    def _writers(self, stored: Iterable[Table | File]) -> list[Dataset]:
        return [writer for writer, _ in self._lineage.writers.find(stored)]
