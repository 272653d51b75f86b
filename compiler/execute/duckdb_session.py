"""Embedded DuckDB."""

import re
from pathlib import Path
from typing import Any

import duckdb

from ..faults import UnreachableError
from ..model import File
from ..names import Table
from ..plan.nodes import Plan
from .session import StatementError


class DuckDbSession:
    def __init__(self, database: str, plan: Plan, root: Path) -> None:
        path = Path(re.sub(r"^duckdb:(///|//)?", "", database, flags=re.IGNORECASE) or ":memory:").expanduser()
        changes_tables = any(isinstance(write.target, Table) for write in plan.writes)
        self.in_memory = str(path) == ":memory:"
        if not self.in_memory and not path.exists() and not (changes_tables and plan.script == "run"):
            # A mistyped path must not leave an empty database behind.
            if not path.parent.is_dir() or any(isinstance(rows, Table) for rows in _not_written(plan)):
                raise UnreachableError(f"cannot open the database: {path} does not exist")
            self.in_memory = True
        try:
            self._connection = _connect(":memory:" if self.in_memory else str(path), changes_tables or self.in_memory)
            self._connection.execute("SET enable_progress_bar = false; SET SESSION python_enable_replacements = false")
            self._connection.execute(f"SET VARIABLE sqlassay_root = {_literal(root)}")
            self._connection.execute(f"SET SESSION file_search_path = {_literal(root)}")
        except duckdb.Error as error:
            raise UnreachableError(f"cannot open the database: {_one_line(error)}") from None

    def execute(self, sql: str, fetch: bool) -> list[tuple[Any, ...]]:
        try:
            result = self._connection.execute(sql)
            return result.fetchall() if fetch else []
        except duckdb.InterruptException:
            raise KeyboardInterrupt from None
        except RuntimeError as error:
            if isinstance(error.__cause__, KeyboardInterrupt):
                raise KeyboardInterrupt from None
            raise
        except duckdb.FatalException:
            raise UnreachableError("lost the database: DuckDB hit a fatal error") from None
        except duckdb.Error as error:
            raise StatementError(type(error).__name__.replace("Exception", " Error"), _one_line(error)) from None

    def close(self) -> None:
        self._connection.close()


def _not_written(plan: Plan) -> set[Table | File]:
    return set(plan.reads) - {write.target for write in plan.writes}


def _connect(path: str, writable: bool) -> duckdb.DuckDBPyConnection:
    try:
        return duckdb.connect(path, read_only=not writable)
    except duckdb.ConnectionException:
        # The calling program has the file open for writing, and one process must agree on the mode.
        return duckdb.connect(path)


def _literal(path: Path) -> str:
    # Binding a parameter would import numpy and pandas where they are installed.
    return "'" + path.as_posix().replace("'", "''") + "'"


def _one_line(error: Exception) -> str:
    """The message without the excerpt of SQL or the list of options that follows it."""
    return " ".join(
        re.split(r"\n\s*(?:LINE \d+:|Possible (?:fixes|[Ss]olution)|The search space)", str(error))[0].split()
    )[:600]
