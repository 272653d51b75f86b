"""Profile a table: a look at its first rows, a scan for counts and bounds, one for value sets, and its keys.

The first rows only propose. Whatever a draft claims has been measured on every row.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import Any

from ..formats import FORMATS
from . import naming
from .catalog import Catalog
from .facts import Column, Profile, Shape
from .keys import measure_keys
from .privacy import is_named_as_private
from .queries import count_if
from .sampling import Sample, first_rows

MAX_VALUES = 20
MAX_VALUE_LENGTH = 40
MIN_ROWS_FOR_RULES = 50
# Days further back, or ahead, count as these.
DAYS_PAST, DAYS_AHEAD = 35, 2
HUGE = 10**15  # beyond it a sum may overflow, and a bound has too many digits

_MAX_LOAD_TIMES, _MAX_MEANS, _MAX_FORMATS = 3, 3, 8
_MAX_AGGREGATES = 1600  # PostgreSQL's limit on a select list


def measure(catalog: Catalog, shape: Shape, lists_values: bool) -> Profile:
    shape, sample = first_rows(catalog, shape)
    profile = Profile(shape)
    sound = _measure_columns(catalog, profile, sample)
    if profile.total:
        listed = [c for c in sound if lists_values and _may_be_listed(c, sample, profile)]
        _measure_frequencies(catalog, profile, listed, naming.load_times(sound)[:_MAX_LOAD_TIMES])
        measure_keys(catalog, profile, sample)
    return profile


def _measure_columns(catalog: Catalog, profile: Profile, sample: Sample) -> list[Column]:
    """Returns the columns whose every value is of their kind."""
    q, shape, queries = catalog.q, profile.shape, catalog.queries(profile.shape.rows)
    value = queries.value
    written = [column for column in shape.columns if column.is_written]
    numbers = [column for column in shape.columns if column.kind in ("integer", "number")]
    profile.drawn = sample.describe()
    averaged = _worth_a_mean(profile)
    formats = dict(islice(_likely_formats(profile), _MAX_FORMATS))
    pairs = list(dict.fromkeys(naming.sequences([column for column in shape.columns if not column.marker])))
    texts = {column.name for column in shape.columns if column.kind == "text"}
    asked: dict[Any, str] = {
        "total": "count(*)",
        **{("nulls", column): count_if(queries.is_missing(column)) for column in shape.columns},
        **{("typed", column): f"count({q.typed(column)})" for column in written},
        **{("lowest", column): f"min({q.typed(column)})" for column in numbers},
        **{("highest", column): f"max({q.typed(column)})" for column in numbers},
        **{("mean", c): f"avg(CASE WHEN {q.typed(c)} BETWEEN 0 AND {HUGE} THEN {q.typed(c)} END)" for c in averaged},
        **{("misfits", c): count_if(queries.is_not_of(c, FORMATS[name])) for c, name in formats.items()},
        **{(sign, a, b): count_if(f"{value(a)} {sign} {value(b)}") for a, b in pairs for sign in ("<=", ">")},
        **{key: count_if(queries.is_orphan(key, texts)) for key in shape.foreign_keys},
    }
    aggregates, answers = list(asked.values()), list[Any]()
    for start in range(0, len(aggregates), _MAX_AGGREGATES):
        answers += catalog.ask(queries.select(aggregates[start : start + _MAX_AGGREGATES]))[0]
    found = dict(zip(asked, answers, strict=True))

    profile.total = found["total"]
    profile.nulls = {column.name: found["nulls", column] for column in shape.columns}
    profile.orphans = {key: found[key] for key in shape.foreign_keys}
    mixed = {column for column in written if found["typed", column] != profile.present(column)}
    for column in numbers:
        if column not in mixed and profile.present(column):
            profile.bounds[column] = Decimal(str(found["lowest", column])), Decimal(str(found["highest", column]))
    profile.means = {c: float(found["mean", c] or 0) for c in averaged if c in profile.bounds}
    profile.formats = {column: (name, found["misfits", column]) for column, name in formats.items()}
    held = ((a, b) for a, b in pairs if not found[">", a, b] and found["<=", a, b] >= MIN_ROWS_FOR_RULES)
    profile.ordered = [pair for pair in held if mixed.isdisjoint(pair)]
    return [column for column in shape.columns if column not in mixed and not column.marker]


def _worth_a_mean(profile: Profile) -> list[Column]:
    """The quantities with the longest tails, whose range says least about an ordinary row."""
    tails = {
        column: drawn.highest / drawn.mean
        for column, drawn in profile.drawn.items()
        if naming.is_quantity(column) and drawn.lowest >= 0 and drawn.mean > 0 and drawn.distinct > 2
        if not (drawn.is_rising or column.marker or naming.is_signed(column) or naming.natural_limits(column))
        if not is_named_as_private(column)
    }
    chosen = sorted(tails, key=lambda column: -tails[column])[:_MAX_MEANS]
    return [column for column in tails if column in chosen]


def _likely_formats(profile: Profile) -> Iterator[tuple[Column, str]]:
    for column, drawn in profile.drawn.items():
        if column.kind == "text" and not column.marker and 2 * drawn.present >= MIN_ROWS_FOR_RULES:
            for name, form in FORMATS.items():
                if sum(bool(re.fullmatch(form.regex, value)) for value in drawn.counts) >= 0.9 * len(drawn.counts):
                    yield column, name
                    break


def _may_be_listed(column: Column, sample: Sample, profile: Profile) -> bool:
    if column not in sample.values or profile.present(column) < MIN_ROWS_FOR_RULES or is_named_as_private(column):
        return False
    is_word = column.kind == "text" or (column.kind == "integer" and naming.is_category(column))
    points = naming.is_pointer(column) or any(column.name in key.columns for key in profile.shape.foreign_keys)
    values = set(sample.present(column))
    return is_word and not points and len(values) <= MAX_VALUES and all(len(v) <= MAX_VALUE_LENGTH for v in values)


def _measure_frequencies(catalog: Catalog, profile: Profile, listed: list[Column], times: list[Column]) -> None:
    queries = catalog.queries(profile.shape.rows)
    expressions = [*map(catalog.q.listed_value, listed), *(queries.day(c, DAYS_PAST, DAYS_AHEAD) for c in times)]
    if not expressions:
        return
    found: list[dict[str, int]] = [{} for _ in expressions]
    for place, entry, total in catalog.ask(queries.frequencies(expressions, DAYS_PAST + DAYS_AHEAD + 1)):
        found[place][entry] = total
    profile.values = {c: values for c, values in zip(listed, found, strict=False) if 0 < len(values) <= MAX_VALUES}
    profile.days_ago = {
        c: sorted({int(float(day)) for day in days})
        for c, days in zip(times, found[len(listed) :], strict=True)
        if days
    }
