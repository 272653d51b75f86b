"""A draft is committed, so it lists no values that may be about a person, or secret."""

import re
from collections.abc import Iterable

from .facts import Column
from .naming import is_category, vocabulary, words

# Private whatever else the name says.
_SENSITIVE = vocabulary(
    "password passwd pwd secret token credential credentials apikey pin ssn passport iban salary wage income gender "
    "sex sexual orientation race ethnicity ethnic religion religious political party marital nationality "
    "citizenship disability diagnosis disease condition medication drug health medical blood hiv pregnancy pregnant "
    "criminal dob birth veteran"
)
_IDENTIFYING = re.compile(r"@|://|(\d\D?){4}")


def is_named_as_private(column: Column) -> bool:
    return not _SENSITIVE.isdisjoint(words(column.name.text))


def look_private(column: Column, values: Iterable[str]) -> bool:
    """`open` and `ann` look alike, so only a column's name can say that its values are no one's."""
    return not is_category(column) or any(map(_IDENTIFYING.search, values))
