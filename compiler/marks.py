"""An incremental read: which rows of a source are new to a sink."""

from dataclasses import dataclass

from .data_file import File
from .faults import Place
from .names import Name, Table
from .sql.query import Query

DEFAULT_STATE = Table.parse("sqlassay.watermarks")


@dataclass(frozen=True)
class Mark:
    """How far each sink has read a source. It stands on the dataset of the new rows."""

    source: Table | File | str  # a query goes by its entity's name
    cursor: Name
    state: Table
    place: Place
    stored: str  # the dataset that holds each sink's mark, as this run finds it
    reached: Query  # one value: the mark once the new rows are written
    rereads: bool  # a run may read rows that the last one read, as with a lookback
    is_windowed: bool
