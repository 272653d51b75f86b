"""What the runner needs of a database driver."""

from typing import Any, Protocol


class StatementError(Exception):
    """A statement failed, and the session lives on. Unlike the text, `error_class` quotes no value."""

    def __init__(self, error_class: str, text: str) -> None:
        super().__init__(text)
        self.error_class = error_class


class Session(Protocol):
    in_memory: bool

    def execute(self, sql: str, fetch: bool) -> list[tuple[Any, ...]]:
        """Raises StatementError, or UnreachableError once the database is gone."""

    def close(self) -> None: ...
