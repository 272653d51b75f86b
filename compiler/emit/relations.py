"""Where a query finds a dataset's rows: in this run's scratch objects or, outside any run, in CTEs."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from ..dialect import Dialect
from ..dialect.text import as_written, indent, scratch, verbatim
from ..lower.forms import Column
from ..lower.steps import is_loaded
from ..model import Dataset, File
from ..names import ROW_ALIAS, Table
from ..sql.query import GENERATED, Query
from .interface import Interface
from .predicates import Predicates
from .user_sql import UserSql


class Relations:
    def __init__(self, dialect: Dialect, q: Interface, user_sql: UserSql, predicates: Predicates, in_run: bool) -> None:
        self._dialect, self._q, self._user_sql, self._predicates = dialect, q, user_sql, predicates
        self.in_run = in_run
        self._staged: Callable[[Dataset], str] = cache(q.staged if in_run else scratch)

    def stored(self, rows: Table | File) -> str:
        if isinstance(rows, File):
            return self._q.read_file(rows)
        return self._user_sql.stand_in_for(rows) or self._dialect.quote(rows)

    def of(self, dataset: Dataset) -> str:
        if dataset.storage == "inline":
            return f"({self.query(dataset.query) if dataset.query else self._rows(dataset)}\n)"
        if dataset.storage == "existing":
            return self._origin(dataset)
        return self._staged(dataset)

    def is_staged(self, dataset: Dataset) -> bool:
        return self.in_run and dataset.storage != "inline" and (dataset.storage != "existing" or is_loaded(dataset))

    def condition(self, condition: Query, checked: Dataset, stand_in: str | None = None) -> str:
        return f"({self._user_sql.render(condition, checked, stand_in, self.of)})"

    def query(self, query: Query, checked: Dataset | None = None, stand_in: str | None = None) -> str:
        """The user's query. What it inlines is declared around it, where none of its own CTEs can capture a name."""
        if self._dialect.flat_ctes:  # all of those are renamed, so what is inlined can stand in its place
            return self._user_sql.render(query, checked, stand_in, self.of)
        sql = self._user_sql.render(query, checked, stand_in)
        parts = [part for part in self._user_sql.inlined(query, checked) if not self.is_staged(part)]
        ctes = ((part, self._rows(part)) for part in parts)
        if parts and query.dialect == GENERATED:  # no table has the name of one of its CTEs
            rest = as_written(sql).strip()
            listed = self.with_ctes(ctes, "").rstrip()
            return listed + verbatim(f", {rest[5:]}" if rest.startswith("WITH ") else f"\n{rest}")
        return self.after_ctes(ctes, sql) if parts else sql

    def after_ctes(self, ctes: Iterable[tuple[Dataset, str]], query: str) -> str:
        """Any query, which may have CTEs of its own."""
        if self._dialect.subquery_with_hides_ctes and re.search(r"(?i)\bwith\b", query):
            return self.with_ctes(ctes, f", sqlassay_query AS ({query}\n) SELECT * FROM sqlassay_query")
        return self.with_ctes(ctes, f"SELECT * FROM ({query}\n) AS sqlassay_query")

    def with_ctes(self, ctes: Iterable[tuple[Dataset, str]], body: str) -> str:
        keyword = f"AS {self._q.cte_hint()}".strip()
        listed = ", ".join(f"{scratch(dataset)} {keyword} (\n  {indent(sql, 2)}\n)" for dataset, sql in ctes)
        return f"WITH {listed}\n{body}"

    def _rows(self, dataset: Dataset) -> str:
        if dataset.query:
            return self._user_sql.render(dataset.query, None)
        columns = ", ".join(self._predicates.key(Column(name)).value for name in dataset.columns)
        return f"SELECT {columns or '*'} FROM {self._origin(dataset)} AS {ROW_ALIAS}"

    def _origin(self, dataset: Dataset) -> str:
        assert isinstance(dataset.rows, Table | File)
        return self._staged(dataset) if self.in_run and is_loaded(dataset) else self.stored(dataset.rows)
