"""What is known of a table."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from ..model import File
from ..names import Name, Table
from ..read.local_files import file_stem

Kind = Literal["integer", "number", "text", "time", "date", "uuid", "other"]
# Why a rule that holds is no coincidence: names say so too, the rows alone say so, or it may well be one.
Evidence = Literal["named", "strong", "weak"]


@dataclass(frozen=True)
class Column:
    name: Name
    kind: Kind
    is_required: bool = False  # the table forbids NULL
    is_written: bool = False  # its type is text, and its first values are of this kind
    marker: str | None = None  # the text, such as NA, that it holds for a missing value


@dataclass(frozen=True)
class ForeignKey:
    columns: tuple[Name, ...]
    parent: Table
    parent_columns: tuple[Name, ...]


@dataclass(frozen=True)
class Shape:
    """What the catalog says."""

    rows: Table | File
    columns: tuple[Column, ...]
    keys: tuple[tuple[Name, ...], ...] = ()
    foreign_keys: tuple[ForeignKey, ...] = ()

    @property
    def name(self) -> str:
        return file_stem(self.rows) if isinstance(self.rows, File) else self.rows.parts[-1].text


@dataclass(frozen=True)
class Drawn:
    """A column in the rows that candidates are drawn from."""

    rows: int
    present: int
    counts: dict[str, int]  # the rows of each value, or of some values if there are many
    distinct: int
    # Of its finite numbers, if it has any:
    lowest: float = 0
    highest: float = 0
    mean: float = 0
    near_highest: int = 0  # how many are within 5% of it
    is_rising: bool = False  # as a counter is


@dataclass(frozen=True)
class Key:
    """One that the rows show, and the catalog does not declare."""

    columns: tuple[Column, ...]
    evidence: Evidence  # strong if chance would have made repeats, and the later rows needed no further column
    period: tuple[Column, ...] = ()  # constant so far, such as the year, but needed once the table holds two periods
    repeats: int = 0  # the rows beyond the first of each key

    @property
    def identifies(self) -> bool:
        return not self.repeats or self.evidence == "named"


@dataclass(frozen=True)
class Reference:
    """One that the rows show, and the catalog does not declare."""

    key: ForeignKey
    evidence: Evidence
    orphans: int


@dataclass
class Profile:
    """What the rows say."""

    shape: Shape
    total: int = 0
    nulls: dict[Name, int] = field(default_factory=dict)  # markers included
    drawn: dict[Column, Drawn] = field(default_factory=dict)
    bounds: dict[Column, tuple[Decimal, Decimal]] = field(default_factory=dict)
    means: dict[Column, float] = field(default_factory=dict)
    formats: dict[Column, tuple[str, int]] = field(default_factory=dict)  # with the rows that are not of it
    ordered: list[tuple[Column, Column]] = field(default_factory=list)  # the second is never before the first
    orphans: dict[ForeignKey, int] = field(default_factory=dict)
    values: dict[Column, dict[str, int]] = field(default_factory=dict)  # with their rows, where there are few
    days_ago: dict[Column, list[int]] = field(default_factory=dict)  # those on which there are rows, newest first
    keys: list[Key] = field(default_factory=list)
    key_values: dict[Column, frozenset[str]] = field(default_factory=dict)  # in the first rows
    references: list[Reference] = field(default_factory=list)

    def present(self, column: Column) -> int:
        return self.total - self.nulls[column.name]

    def key_columns(self) -> set[Name]:
        """Those of its keys, declared or found."""
        found = (column.name for key in self.keys if key.identifies for column in (*key.period, *key.columns))
        return {*found, *(name for key in self.shape.keys for name in key)}
