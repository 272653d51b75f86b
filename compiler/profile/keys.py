"""Which columns tell a table's rows apart. The first rows propose a few keys, and the database tests them."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, islice

from . import naming
from .catalog import Catalog
from .facts import Column, Key, Profile
from .queries import MAX_TEXT
from .sampling import Sample, Values

Rows = Mapping[Column, Values]

_MAX_NAMED, _MAX_SEARCHED, _MAX_PARTS, _MAX_PARTS_OF_ROW = 8, 12, 4, 8
_ROUNDS, _WEIGHED_PER_ROUND, _TESTED_PER_ROUND = 3, 12, 2
_MIN_ROWS_FOR_SEARCH, _MIN_ROWS_FOR_CODE_KEY = 10, 1000
# With fewer rows, the id of another table's row may well not repeat by chance.
_MIN_ROWS_FOR_LABEL_KEY, _MIN_ROWS_FOR_POINTER_KEY = 100, 5000
# Where chance would make this many repeats, it makes none once in 20,000 tables.
_TELLING_REPEATS = 10
_MAX_SHARE_OF_REPEATS = 0.05
_UNLIKELY = 2.5  # the cost of a column that is neither named nor written like part of a key


def measure_keys(catalog: Catalog, profile: Profile, sample: Sample) -> None:
    shape = profile.shape
    complete = [column for column in sample.values if not profile.nulls[column.name] and column.kind != "number"]
    named = _named_keys(profile, sample, complete)
    search = _Search(profile, sample, [c for c in complete if (c.name,) not in shape.keys])
    tested: list[Key] = []
    found: list[Key] = []
    for _ in range(_ROUNDS):
        if found:
            search.learn_why_not(catalog, found[0])
        has_key = bool(shape.keys or named or profile.keys)
        proposed = search.best([*tested, *named], is_second_key=has_key)
        found = _tested(catalog, profile, [*named, *proposed])
        held = [key for key in found if not key.repeats]
        profile.keys += [key for key in found if key.evidence == "named" and _is_meant_as_key(profile, key)]
        profile.keys += [key for key in held if key.evidence != "named"][:1]
        tested, named = tested + found, []
        if shape.keys or profile.keys or not found:
            break
    if not shape.keys and not profile.keys and profile.total >= _MIN_ROWS_FOR_SEARCH:
        # With no key, a load that ran twice still shows as many more rows that are alike.
        near = [*tested, *_tested(catalog, profile, list(_most_of_a_row(sample)))]
        near = [key for key in near if key.repeats <= _MAX_SHARE_OF_REPEATS * profile.total]
        profile.keys = [replace(key, evidence="weak") for key in sorted(near, key=lambda key: key.repeats)[:1]]
    keyed = profile.key_columns()
    profile.key_values = {column: frozenset(sample.present(column)) for column in sample.values if column.name in keyed}


def _is_meant_as_key(profile: Profile, key: Key) -> bool:
    """A few repeats of the table's own id are faults in its rows, and no reason to look for a wider key."""
    is_own = naming.is_own_id(key.columns[0], profile.shape.name)
    return key.repeats <= (_MAX_SHARE_OF_REPEATS * profile.total if is_own else 0)


def _tested(catalog: Catalog, profile: Profile, keys: Sequence[Key]) -> list[Key]:
    if not keys:
        return []
    (repeats,) = catalog.ask(catalog.q.repeats(profile.shape.rows, [(*key.period, *key.columns) for key in keys]))
    return [replace(key, repeats=int(count)) for key, count in zip(keys, repeats, strict=True)]


def _named_keys(profile: Profile, sample: Sample, complete: Sequence[Column]) -> list[Key]:
    shape = profile.shape

    def rows_needed(column: Column) -> float:
        if naming.is_own_id(column, shape.name):
            return 1
        if naming.is_pointer(column):
            return _MIN_ROWS_FOR_LABEL_KEY if column == shape.columns[0] else _MIN_ROWS_FOR_POINTER_KEY
        return _MIN_ROWS_FOR_LABEL_KEY if naming.is_label(column) else math.inf

    # A key that is declared needs no proof, and a foreign key that is not declared unique is free to repeat.
    declared = {*shape.keys, *(key.columns for key in shape.foreign_keys)}
    likely = (c for c in complete if (c.name,) not in declared and profile.total >= rows_needed(c))
    keys = (Key((c,), "named", repeats=sample.rows - len(set(sample.values[c]))) for c in likely)
    distinct = (key.columns[0] for key in keys if _is_meant_as_key(profile, key))

    def period(column: Column) -> tuple[Column, ...]:
        """In `year, team_id, wins`, the id is unique only for as long as there is one year."""
        before = complete[: complete.index(column)] if sample.rows > 1 and not naming.is_row_id(column) else ()
        return tuple(c for c in before if naming.is_period(c) and len(set(sample.values[c])) == 1)

    return [Key((column,), "named", period(column)) for column in sorted(distinct, key=rows_needed)[:_MAX_NAMED]]


class _Search:
    """For keys that no name gives away, of one column or several."""

    def __init__(self, profile: Profile, sample: Sample, columns: Sequence[Column]) -> None:
        self._profile, self._sample = profile, sample
        self._counts = {column: Counter(sample.present(column)) for column in columns}
        is_short = (c for c in columns if all(len(value) < MAX_TEXT for value in self._counts[c]))
        self._costs = {column: self._cost(column) for column in is_short if not naming.is_load_stamp(column)}
        self._parts: list[Rows] = [sample.values]  # a key must hold in each

    def _cost(self, column: Column) -> float:
        """Low for a column that keys are usually made of. They also tend to stand first."""
        is_hinted = naming.is_pointer(column) or naming.is_label(column) or naming.is_calendar(column)
        is_code = column.kind == "text" and not any(" " in value for value in self._counts[column])
        lateness = min(0.9, self._profile.shape.columns.index(column) / 30)
        return (1 if is_hinted else 1.5 if is_code else _UNLIKELY) + lateness

    def best(self, tried: Sequence[Key], is_second_key: bool) -> list[Key]:
        """Beside an id, which a second load would number anew, only a key that is surely no coincidence is of use."""
        shape = self._profile.shape
        if self._profile.total < _MIN_ROWS_FOR_SEARCH or any(len(key) > 1 for key in shape.keys):
            return []
        varying = [c for c in self._costs if any(len(set(part[c])) > 1 for part in self._parts)]
        period = tuple(column for column in self._costs if column not in varying and naming.is_period(column))
        ids = {key.columns[0] for key in tried if key.evidence == "named" and _is_meant_as_key(self._profile, key)}
        able = (c for c in varying if c not in ids and not (is_second_key and self._costs[c] >= _UNLIKELY))
        columns = sorted(able, key=self._costs.__getitem__)[:_MAX_SEARCHED]
        refuted = [set(key.columns) for key in tried]
        found = (parts for parts in self._minimal_keys(columns) if set(parts) not in refuted)
        keys = [self._judged(parts, period) for parts in islice(found, _WEIGHED_PER_ROUND)]
        keys = [key for key in keys if key.evidence == "strong" or not is_second_key]
        return sorted(keys, key=lambda key: key.evidence != "strong")[:_TESTED_PER_ROUND]

    def learn_why_not(self, catalog: Catalog, key: Key) -> None:
        """Rows that repeat a key show which column it lacks, such as the day of a snapshot."""
        columns = list(self._costs)
        queries = catalog.queries(self._profile.shape.rows)
        if columns and (rows := catalog.ask(queries.repeating_rows((*key.period, *key.columns), columns))):
            self._parts.append(dict(zip(columns, zip(*rows, strict=True), strict=True)))

    def _minimal_keys(self, columns: Sequence[Column]) -> Iterator[tuple[Column, ...]]:
        """The cheapest first. Two rows that agree in some columns rule out every set of those."""
        costs = [self._costs[column] for column in columns]
        sets = (places for size in range(_MAX_PARTS) for places in combinations(range(len(columns)), size + 1))
        keys: list[set[int]] = []
        agreements: list[set[int]] = []
        for places in map(set, sorted(sets, key=lambda places: sum(costs[place] for place in places))):
            if any(key <= places for key in keys) or any(places <= agreed for agreed in agreements):
                continue
            chosen = tuple(columns[place] for place in sorted(places))
            for part in self._parts:
                if pair := _first_repeat([part[column] for column in chosen]):
                    agreements.append({n for n, c in enumerate(columns) if part[c][pair[0]] == part[c][pair[1]]})
                    break
            else:
                keys.append(places)
                yield chosen

    def _judged(self, columns: tuple[Column, ...], period: tuple[Column, ...]) -> Key:
        in_table, sample = self._profile.shape.columns, self._sample
        was_drawn = len(self._parts) == 1 and all(
            _first_repeat([sample.drawn(column) for column in fewer])
            for fewer in combinations(columns, len(columns) - 1)
            if fewer
        )
        by_chance = sample.rows * (sample.rows - 1) / 2 * math.prod(map(self._chance_of_match, columns))
        is_telling = by_chance >= _TELLING_REPEATS and (len(columns) == 1 or sample.rows >= _MIN_ROWS_FOR_LABEL_KEY)
        if len(columns) == 1 and columns[0].kind == "text":  # how often texts would match by chance is unknown
            is_code = self._costs[columns[0]] < _UNLIKELY and sample.rows >= _MIN_ROWS_FOR_CODE_KEY
            is_telling = is_code or columns[0] == in_table[0]
        has_time = any(column.kind in ("time", "date") for column in columns)
        ordered = tuple(sorted(columns, key=in_table.index))
        return Key(ordered, "strong" if was_drawn and is_telling else "weak", () if has_time else period)

    def _chance_of_match(self, column: Column) -> float:
        """That two rows have the same value. Whole numbers that all differ are taken as spread evenly."""
        rows, counts = self._sample.rows, self._counts[column]
        if len(counts) == rows and column.kind == "integer":
            numbers = list(map(int, counts))
            return 1 / (max(numbers) - min(numbers) + 1)
        return sum(count * (count - 1) for count in counts.values()) / (rows * (rows - 1))


def _first_repeat(columns: Sequence[Values]) -> tuple[int, int] | None:
    seen: dict[object, int] = {}
    for place, row in enumerate(zip(*columns, strict=True)):
        if (earlier := seen.setdefault(row, place)) != place:
            return earlier, place
    return None


def _most_of_a_row(sample: Sample) -> Iterator[Key]:
    """The columns with the most values, for as long as each tells more rows apart, and the period."""
    distinct = {c: len(set(values)) for c, values in sample.values.items() if not naming.is_load_stamp(c)}
    chosen: list[Column] = []
    apart = 1
    for column in sorted(distinct, key=lambda column: -distinct[column])[: 2 * _MAX_SEARCHED]:
        now = len(set(zip(*(sample.values[c] for c in (*chosen, column)), strict=True)))
        if now > apart and len(chosen) < _MAX_PARTS_OF_ROW:
            chosen, apart = [*chosen, column], now
    if chosen:
        period = tuple(column for column in distinct if distinct[column] == 1 and naming.is_period(column))
        yield Key(tuple(column for column in distinct if column in chosen), "weak", period)
