"""What translation knows of a dialect. dialects/duckdb/vocabulary.yml explains each key."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

from ..resources import DIALECTS, load_yaml


@dataclass(frozen=True)
class Vocabulary:
    traits: frozenset[str] = frozenset()
    functions: frozenset[str] = frozenset()
    reserved_words: frozenset[str] = frozenset()
    untranslatable: frozenset[str] = frozenset()  # idioms that sqlglot would misread in its SQL
    idioms: Mapping[str, str | None] = field(default_factory=dict)


@cache
def load_vocabulary(dialect: str) -> Vocabulary:
    path = DIALECTS / dialect / "vocabulary.yml"
    found = load_yaml(path) if path.is_file() else {}
    if "same_as" in found:
        return load_vocabulary(found["same_as"])
    lists = ("traits", "functions", "reserved_words", "untranslatable")
    words = {key: frozenset(found.get(key, "").split()) for key in lists}
    return Vocabulary(**words, idioms=found.get("idioms", {}))
