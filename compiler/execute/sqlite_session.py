"""SQLite, through Python's own driver."""

import re
import sqlite3
from pathlib import Path
from typing import Any

from ..faults import UnreachableError
from .session import Access, StatementError

_OLDEST = (3, 39)  # for RIGHT JOIN
_BUSY_SECONDS = 60
_STEPS_BETWEEN_SIGNALS = 1_000_000


class SqliteSession:
    def __init__(self, database: str, access: Access) -> None:
        if sqlite3.sqlite_version_info < _OLDEST:
            raise UnreachableError(f"this Python has SQLite {sqlite3.sqlite_version}, and scripts need 3.39 or later")
        path = Path(re.sub(r"(?i)^sqlite3?(\+\w+)?:(///|//)", "", database) or ":memory:").expanduser()
        self.in_memory = str(path) == ":memory:" or not access.needs_file(path)
        # An empty name gives a private database that spills to disk.
        uri = "" if self.in_memory else f"{path.absolute().as_uri()}?mode={'rwc' if access.changes_tables else 'ro'}"
        try:
            self._connection = sqlite3.connect(uri, timeout=_BUSY_SECONDS, isolation_level=None, uri=True)
        except sqlite3.Error as error:
            raise UnreachableError(f"cannot open the database: {path}: {error}") from None
        try:
            self._connection.execute("SELECT count(*) FROM sqlite_master")  # the file is first read here
        except sqlite3.Error as error:
            self.close()
            raise UnreachableError(f"cannot open the database: {path}: {error}") from None
        self._connection.text_factory = lambda stored: stored.decode(errors="replace")
        # Python sees Ctrl-C only while it runs. An exception in the handler interrupts the statement.
        self._connection.set_progress_handler(lambda: None, _STEPS_BETWEEN_SIGNALS)

    def execute(self, sql: str, fetch: bool) -> list[tuple[Any, ...]]:
        try:
            rows = self._connection.execute(sql).fetchall()
        except sqlite3.Error as error:
            name = getattr(error, "sqlite_errorname", type(error).__name__)
            if name == "SQLITE_INTERRUPT":
                raise KeyboardInterrupt from None
            raise StatementError(name, " ".join(str(error).split())[:600]) from None
        except UnicodeDecodeError:  # the engine's message quotes a value that is not UTF-8
            raise StatementError("SQLITE_ERROR", "SQLITE_ERROR") from None
        return rows if fetch else []

    def close(self) -> None:
        self._connection.close()


connect = SqliteSession
