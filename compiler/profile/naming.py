"""What a column's name hints at. The rows must bear a hint out."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from .facts import Column


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


_POINTERS = vocabulary("id key sk pk fk uuid guid")
_LABELS = vocabulary("ref reference code number no num nr sku slug hash email username isbn ean serial")
_CATEGORIES = vocabulary(
    "status state type kind category class channel currency country tier level stage phase method mode source "
    "priority severity plan unit segment region platform format flag role language locale size color colour payment "
    "reason result outcome grade rating action event environment direction frequency department continent "
    "outlet medium device browser os carrier brand division zone market season period interval step scope "
    "visibility group uom"
)
_SIGNED = vocabulary(
    "delta change diff difference balance profit margin net growth gain loss offset adjustment variance error "
    "temperature temp lat latitude lon lng long longitude elevation altitude x y z"
)
_CALENDAR = {
    "year": (1000, 2999), "quarter": (1, 4), "month": (1, 12), "week": (0, 53), "day": (1, 31), "weekday": (0, 7),
    "hour": (0, 24), "minute": (0, 59),
}  # fmt: skip
_DEGREES = {
    **dict.fromkeys(("lat", "latitude"), (-90, 90)),
    **dict.fromkeys(("lon", "lng", "long", "longitude"), (-180, 180)),
}
# `orders_per_day` and `visits_last_month` are no part of a date.
_SPANS = vocabulary("per a by last this next prior previous past first each every avg mean sum total count num")
# From the likeliest to be set at each load.
_LOAD_TIMES = (
    vocabulary("loaded load synced sync ingested ingestion etl updated update modified refreshed"),
    vocabulary("created create inserted received recorded occurred logged"),
    vocabulary("at ts time timestamp date day dt on"),
)
_OTHER_TIMES = vocabulary(
    "birth dob born birthday birthdate due expires expiry expiration expired end until to deleted cancelled canceled "
    "scheduled planned next first"
)
_SEQUENCES = (
    (vocabulary("start started begin from"), vocabulary("end ended finish finished stop until to")),
    (
        vocabulary("created inserted ordered order placed opened"),
        vocabulary("updated modified deleted closed completed shipped ship delivered delivery paid resolved"),
    ),
)


@cache
def words(name: str) -> tuple[str, ...]:
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", name)
    return tuple(re.findall(r"[^\W\d_]+", spaced.lower())) or ("",)


def _words(column: Column) -> tuple[str, ...]:
    return words(column.name.text)


def is_pointer(column: Column) -> bool:
    """An id: of this row, or of one in another table."""
    return _words(column)[-1] in _POINTERS or column.kind == "uuid"


def is_row_id(column: Column) -> bool:
    """One that is new in every row, whatever the rows are about."""
    return column.kind == "uuid" or (is_pointer(column) and len(_words(column)) == 1)


def is_label(column: Column) -> bool:
    return _words(column)[-1] in _LABELS


def is_own_id(column: Column, table: str) -> bool:
    """`id`, or `order_id` in `stg_orders`."""
    *thing, last = _words(column)
    return last in _POINTERS and (not thing or _is_one_of("".join(thing), table))


def _is_one_of(thing: str, table: str) -> bool:
    """`user` of `stg_users`, and `order` of `tblorders`, but not `age` of `usage`."""
    forms = _forms(thing)
    return words(table)[-1] in forms or (len(thing) > 3 and "".join(words(table)).endswith(forms))


@cache
def _forms(thing: str) -> tuple[str, ...]:
    """Its singular and plural, among some forms that are neither."""
    stem = re.sub(r"(ies|es|s|y|e)$", "", thing)
    return tuple(stem + ending for ending in ("", "ies", "es", "s", "y", "e") if stem)


def points_to(column: Column, table: str, key: Column) -> bool:
    """Whether the names say that the column holds this key of that table."""
    *thing, last = own = _words(column)
    is_id = last in _POINTERS or last in _LABELS
    # Tables that share a `year` or a `count` have nothing to do with each other.
    if own == _words(key) and (bool(thing) if is_id else column.kind in ("text", "uuid")):
        return True
    said = thing if is_id else own
    return any(_is_one_of("".join(said[start:]), table) for start in range(len(said)))


def is_calendar(column: Column) -> bool:
    """A time or a part of one, other than that of the load, in which a row loaded twice would differ."""
    found = _words(column)
    is_part = column.kind == "integer" and not _CALENDAR.keys().isdisjoint(found) and _SPANS.isdisjoint(found)
    return (is_part or column.kind in ("time", "date")) and not is_load_stamp(column)


def is_period(column: Column) -> bool:
    """`year` or `snapshot_date`, and not the `created_at` that one bulk load gave to every row."""
    return is_calendar(column) and (_LOAD_TIMES[1] | {"at"}).isdisjoint(_words(column))


def is_load_stamp(column: Column) -> bool:
    return not _LOAD_TIMES[0].isdisjoint(_words(column))


def natural_limits(column: Column) -> tuple[int, int] | None:
    found = _words(column)
    if column.kind == "integer":
        return _CALENDAR.get(found[0] if found[1:2] == ("of",) else found[-1]) if _is_date_part(found) else None
    return _DEGREES.get(found[-1]) or (_DEGREES.get(found[0]) if found[0] != "long" else None)


def _is_date_part(found: tuple[str, ...]) -> bool:
    """Not `day_of_year`, whose first rows may fit a month."""
    return _SPANS.isdisjoint(found) and (found[1:2] != ("of",) or found[0] != "day" or found[-1] == "month")


def is_signed(column: Column) -> bool:
    return not _SIGNED.isdisjoint(_words(column))


def is_category(column: Column) -> bool:
    *before, last = _words(column)
    return last in _CATEGORIES or (last == "code" and bool(before) and before[-1] in _CATEGORIES)


def is_quantity(column: Column) -> bool:
    """A number whose size means something."""
    is_code = is_pointer(column) or is_label(column) or (is_category(column) and column.kind == "integer")
    return column.kind in ("integer", "number") and not is_code


def load_times(columns: Sequence[Column]) -> list[Column]:
    """Those that may tell when rows arrived, the likeliest first."""
    times = [c for c in columns if c.kind in ("time", "date") and _OTHER_TIMES.isdisjoint(_words(c))]
    return list(dict.fromkeys(c for hints in _LOAD_TIMES for c in times if not hints.isdisjoint(_words(c))))


def sequences(columns: Sequence[Column]) -> Iterator[tuple[Column, Column]]:
    """Pairs of times whose names say that the first comes first."""
    times = [column for column in columns if column.kind in ("time", "date")]
    for starts, ends in _SEQUENCES:
        for later in (column for column in times if not ends.isdisjoint(_words(column))):
            alike = (c for c in times if c != later and (c.kind, c.is_written) == (later.kind, later.is_written))
            earlier = [column for column in alike if not starts.isdisjoint(_words(column))]
            if earlier:
                yield max(earlier, key=lambda column: len(set(_words(column)) & set(_words(later)))), later
