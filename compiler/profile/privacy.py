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
# A person, or a way to reach one. `customer_type` is only a category.
_PERSONAL = vocabulary(
    "name names firstname lastname surname fullname nickname username first last login handle email mail phone mobile "
    "tel fax address street city town zip postcode postal ip user author owner by manager assignee reviewer approver "
    "agent rep employee customer client patient doctor person contact member driver student teacher operator "
    "recipient sender who account card key age note notes comment comments"
)
_PERSONAL_ENDINGS = ("name", "email", "phone", "address", "password", "token", "secret")
_IDENTIFYING = re.compile(r"@|://|(\d\D?){4}")
_LIKE_A_NAME = re.compile(r"\s|(?<![^\W\d_])[^\W\d_a-z][^\W\d_A-Z]")


def is_named_as_private(column: Column) -> bool:
    named = words(column.name.text)
    is_personal = not _PERSONAL.isdisjoint(named) or named[-1].endswith(_PERSONAL_ENDINGS)
    return not _SENSITIVE.isdisjoint(named) or (is_personal and not is_category(column))


def look_private(column: Column, values: Iterable[str]) -> bool:
    """`In Progress` and `Ann Lee` look alike, so only a column that is named as a category may have such values."""
    patterns = (_IDENTIFYING,) if is_category(column) else (_IDENTIFYING, _LIKE_A_NAME)
    return any(pattern.search(value) for value in values for pattern in patterns)
