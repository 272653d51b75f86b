"""What `suggest` asks of a table. No query's scans grow with its columns."""

from collections.abc import Collection, Iterable, Sequence

from ..dialect import Dialect
from ..dialect.macros import Macros
from ..formats import Format
from ..model import File
from ..names import ROW_ALIAS, Name, Table
from .facts import Column, ForeignKey

MAX_TEXT = 100  # a value that is fetched is cut there


class Queries:
    """A dialect's profile.sql.jinja spells the parts."""

    def __init__(self, dialect: Dialect, q: Macros, rows: Table | File) -> None:
        self._quote, self._q, self._rows = dialect.quote, q, rows
        self._source = q.profiled(rows)

    def value(self, column: Column) -> str:
        return self._q.profiled_column(column.name)

    def is_missing(self, column: Column) -> str:
        is_marked = f" OR {self._q.among(self.value(column), 'IN', [column.marker])}" if column.marker else ""
        return f"{self.value(column)} IS NULL{is_marked}"

    def is_not_of(self, column: Column, form: Format) -> str:
        return f"NOT ({self._q.has_format(self.value(column), form)})"

    def first_rows(self, columns: Iterable[Column], count: int) -> str:
        return f"{self.select(map(self._cut, columns))} LIMIT {count}"

    def _cut(self, column: Column) -> str:
        return f"substr({self._q.text(self.value(column))}, 1, {MAX_TEXT})"

    def repeating_rows(self, key: Sequence[Column], columns: Iterable[Column]) -> str:
        """Some rows of some values of the key that repeat."""
        parts = [self._q.key_part(column) for column in key]
        repeated = self.select(f"{part} AS k{n}" for n, part in enumerate(parts))
        return f"""{self.select(map(self._cut, columns))}
JOIN ({repeated} GROUP BY {", ".join(parts)} HAVING count(*) > 1 LIMIT 20) AS repeated
  ON {" AND ".join(f"{part} = repeated.k{n}" for n, part in enumerate(parts))}
LIMIT 1000"""

    def orphans(self, columns: Sequence[Column], parent: "Queries", parent_columns: Sequence[Column]) -> str:
        """By grouping, since a look-up for each row takes quadratic time where the parent has no index."""
        ours, theirs = (
            [f"{self._q.listed_value(column)} AS k{n}" for n, column in enumerate(side)]
            for side in (columns, parent_columns)
        )
        present = " AND ".join(f"{self.value(column)} IS NOT NULL" for column in columns)
        return f"""SELECT coalesce(sum(children), 0) FROM (
  SELECT count(*) AS children FROM (
    {self.select([*ours, "0 AS is_parent"])} WHERE {present} UNION ALL {parent.select([*theirs, "1"])}
  ) AS sides GROUP BY {", ".join(f"k{n}" for n in range(len(columns)))} HAVING max(is_parent) = 0
) AS orphans"""

    def select(self, items: Iterable[str]) -> str:
        return f"SELECT {', '.join(items)} FROM {self._source}"

    def is_orphan(self, key: ForeignKey, texts: Collection[Name]) -> str:
        """A declared foreign key need not hold: it may be unchecked, younger than some rows, or blind to case."""
        present, matches = [], []
        for column, parent_column in zip(key.columns, key.parent_columns, strict=True):
            ours, theirs = f"{ROW_ALIAS}.{self._quote(column)}", f"sqlassay_parent.{self._quote(parent_column)}"
            present.append(f"{ours} IS NOT NULL")
            matches.append(f"{theirs} = {ours}")
            if column in texts:
                matches.append(f"{self._q.exact_text(theirs)} = {self._q.exact_text(ours)}")
        parent = f"SELECT 1 FROM {self._quote(key.parent)} AS sqlassay_parent WHERE {' AND '.join(matches)}"
        return " AND ".join([*present, f"NOT EXISTS ({parent})"])

    def day(self, column: Column, past: int, future: int) -> str:
        """How many days ago. Those that are further from now than `past` or `future` count as these."""
        days = self._q.clamped(self._q.days_ago(column), -future, past)
        return f"CASE WHEN {self.value(column)} IS NOT NULL THEN {days} END"

    def frequencies(self, expressions: Sequence[str], most: int) -> str:
        """The position, value and rows of each value of those expressions that have at most `most`."""
        # With this frame DuckDB 1.5.2 does not make the window a join, which it can fail to bind.
        whole = "ORDER BY total ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"
        return f"""SELECT place, {self._q.text("entry")}, total FROM (
  SELECT place, entry, total, count(*) OVER (PARTITION BY place {whole}) AS entries
  FROM ({self._q.grouped(self._rows, expressions)}) AS grouped WHERE entry IS NOT NULL
) AS counted WHERE entries <= {most}"""


def count_if(condition: str) -> str:
    return f"count(CASE WHEN {condition} THEN 1 END)"
