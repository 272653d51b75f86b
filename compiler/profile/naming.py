"""What a column's name says of it. Data alone cannot tell a rule from a coincidence."""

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


def is_label(column: Column) -> bool:
    return _words(column)[-1] in _LABELS


def is_own_id(column: Column, table: str) -> bool:
    """`id`, or `order_id` in `stg_orders`."""
    *thing, last = _words(column)
    singular = re.sub(r"(ies|es|s|y|e)$", "", "".join(thing))
    named = bool(singular) and re.search(rf"{singular}(ies|es|s|y|e)?$", "".join(words(table)))
    return last in _POINTERS and (not thing or bool(named))


def is_category(column: Column) -> bool:
    *before, last = _words(column)
    return last in _CATEGORIES or (last == "code" and bool(before) and before[-1] in _CATEGORIES)


def is_quantity(column: Column) -> bool:
    """A number whose sign is no accident."""
    is_code = is_pointer(column) or is_label(column) or (is_category(column) and column.kind == "integer")
    return column.kind in ("integer", "number") and not is_code and _SIGNED.isdisjoint(_words(column))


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
