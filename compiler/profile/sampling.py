"""A table's first rows: what its text really holds, and the part that candidates are drawn from."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..model import File
from . import naming
from .catalog import Catalog
from .facts import Column, Drawn, Kind, Shape

Values = Sequence[str | None]

_ROWS, _CELLS, _KEPT = 20_000, 400_000, 100
_EXPORTED = ("NA", "NULL", "\\N", "NaN")  # what programs write for a missing value, and people do not
_MARKERS = (*_EXPORTED, "N/A", "n/a", "#N/A", "null", "nan", "None")
_CODE = re.compile(r"[A-Z0-9]{2,5}")
_WRITTEN: dict[Kind, re.Pattern[str]] = {
    "integer": re.compile(r"-?(0|[1-9][0-9]{0,14})"),
    "number": re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?"),
    "time": re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}([ T][0-9]{2}:[0-9]{2}.{0,20})?"),
}


@dataclass(frozen=True)
class Sample:
    """Candidates are drawn from its first half, so at least half of any table is left to test them."""

    values: dict[Column, Values]  # as text, row by row
    rows: int

    def present(self, column: Column) -> list[str]:
        return [value for value in self.values[column] if value is not None]

    def drawn(self, column: Column) -> Values:
        return self.values[column][: self.rows // 2]

    def describe(self) -> dict[Column, Drawn]:
        return {column: _describe(column, self.drawn(column)) for column in self.values}


def first_rows(catalog: Catalog, shape: Shape) -> tuple[Shape, Sample]:
    """The shape comes back with what the rows tell of its text columns."""
    fetched = [column for column in shape.columns if column.kind != "other"]
    most = min(_ROWS, _CELLS // max(1, len(fetched)) + 1)
    rows = catalog.ask(catalog.queries(shape.rows).first_rows(fetched, most)) if fetched else []
    found: dict[Column, Values] = {column: [row[place] for row in rows] for place, column in enumerate(fetched)}
    is_csv = isinstance(shape.rows, File) and shape.rows.is_csv
    markers = {column: _marker(found[column], is_csv) for column in fetched if column.kind == "text"}
    of_file: tuple[str, ...] = ()
    if isinstance(shape.rows, File) and is_csv:
        of_file, markers = tuple(marker for marker in _MARKERS if marker in markers.values()), {}
        shape = replace(shape, rows=replace(shape.rows, nulls=of_file))
    values: dict[Column, Values] = {}
    for column in fetched:
        missing = {*of_file, markers.get(column)}
        known = [None if value in missing else value for value in found[column]]
        kind = _written_kind(set(known) - {None}) if column.kind == "text" else None
        values[replace(column, kind=kind or column.kind, is_written=bool(kind), marker=markers.get(column))] = known
    # The later rows are the best stand-in for tomorrow's. Of a larger table we trust the order of storage.
    if len(rows) < most and (times := naming.load_times(list(values))):
        order = sorted(range(len(rows)), key=[time or "" for time in values[times[0]]].__getitem__)
        values = {column: [known[place] for place in order] for column, known in values.items()}
    told = {column.name: column for column in values}
    return replace(shape, columns=tuple(told.get(c.name, c) for c in shape.columns)), Sample(values, len(rows))


def _written_kind(values: set[str | None]) -> Kind | None:
    forms = _WRITTEN.items() if values else ()
    return next((kind for kind, form in forms if all(form.fullmatch(value or "") for value in values)), None)


def _marker(values: Values, is_csv: bool) -> str | None:
    """One that stands among numbers or times, or in most rows. Among `EU` and `SA`, `NA` is a code like them."""
    counts = Counter(values)
    marker = max(_MARKERS, key=counts.__getitem__)
    if not counts[marker]:
        return None
    others = counts.keys() - {marker, None}
    is_code = marker == "NA" and bool(others) and all(_CODE.fullmatch(other or "") for other in others)
    is_likely = 2 * counts[marker] >= len(values) or (is_csv and marker in _EXPORTED)
    return marker if _written_kind(others) or (is_likely and not is_code) else None


def _describe(column: Column, values: Values) -> Drawn:
    present = [value for value in values if value is not None]
    counts = Counter(present)
    drawn = Drawn(len(values), len(present), dict(list(counts.items())[:: len(counts) // _KEPT + 1]), len(counts))
    numbers = list(filter(math.isfinite, map(float, present))) if column.kind in ("integer", "number") else []
    if not numbers:
        return drawn
    highest = max(numbers)
    return replace(
        drawn,
        lowest=min(numbers),
        highest=highest,
        mean=sum(numbers) / len(numbers),
        near_highest=sum(number >= 0.95 * highest for number in numbers),
        is_rising=2 * len(counts) > len(numbers) and numbers == sorted(numbers),
    )
