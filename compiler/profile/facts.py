"""What is known of a table."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from ..model import File
from ..names import Name, Table

Kind = Literal["integer", "number", "text", "time", "date", "uuid", "other"]


@dataclass(frozen=True)
class Column:
    name: Name
    kind: Kind
    is_required: bool = False  # the table forbids NULL
    is_written: bool = False  # its type is text, and its first values are of this kind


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


@dataclass
class Profile:
    """What the rows say."""

    shape: Shape
    total: int = 0
    nulls: dict[Name, int] = field(default_factory=dict)
    bounds: dict[Column, tuple[Decimal, Decimal]] = field(default_factory=dict)
    ordered: list[tuple[Column, Column]] = field(default_factory=list)  # the second is never before the first
    orphans: dict[ForeignKey, int] = field(default_factory=dict)
    values: dict[Column, dict[str, int]] = field(default_factory=dict)  # with their rows, where there are few
    days_ago: dict[Column, list[int]] = field(default_factory=dict)  # those on which there are rows, newest first
    unique: list[Column] = field(default_factory=list)

    def present(self, column: Column) -> int:
        return self.total - self.nulls[column.name]
