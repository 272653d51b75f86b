"""What can be wrong with a project, and where."""

import difflib
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from itertools import accumulate
from typing import Literal


class Code(StrEnum):
    """Stable fault codes. Those that begin with PZ mean what they mean in pz."""

    SHAPE = "SA0101"
    FILE = "SA0102"
    SQL = "SA0103"
    TRANSLATION = "SA0104"
    UNSUPPORTED = "SA0105"
    SAME_TARGET = "SA0106"
    JOB = "SA0107"
    CONTRACT = "SA0108"
    UNUSED = "SA0109"
    CHECKS_OFF = "SA0110"
    ENVIRONMENT = "PZ0103"
    TEMPLATE = "PZ0104"
    DUPLICATE_NAME = "PZ0110"
    SIDECAR = "PZ0111"
    CHECK = "PZ0113"
    IDENTIFIER = "PZ0136"
    REFERENCE = "PZ0201"
    CYCLE = "PZ0202"
    EPHEMERAL_CHAIN = "PZ0204"
    EPHEMERAL_CHECKS = "PZ0205"
    SINK_TWICE = "PZ0206"
    SINK_CALL = "PZ0208"
    KEYS_MISSING = "PZ0209"
    KEYS_UNUSED = "PZ0211"
    INCREMENTAL_APPEND = "PZ0214"
    WATERMARK = "PZ0224"
    OPTIONS_TWICE = "PZ0341"


@dataclass(frozen=True, eq=False)
class SourceFile:
    """A project file. `path` is relative to the project, with forward slashes."""

    path: str
    text: str = field(repr=False)
    holds_secrets: bool = False

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.lines), initial=0))

    def place(self, offset: int = 0) -> "Place":
        line = bisect_right(self.line_starts, offset, hi=len(self.lines))
        return Place(self, line, offset - self.line_starts[line - 1] + 1)


@dataclass(frozen=True)
class Place:
    """A position in a file; line and column count from 1."""

    file: SourceFile
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file.path}:{self.line}:{self.column}"

    @property
    def source_line(self) -> str:
        lines = self.file.lines
        text = lines[self.line - 1] if self.line <= len(lines) else ""
        if not self.file.holds_secrets:
            return text
        key = re.match(r"\s*\w[\w.-]*:(?=\s|$)", text)
        shown = key.group() if key else ""
        return shown if shown == text.rstrip() else f"{shown} ..."


@dataclass(frozen=True)
class Fault:
    code: Code
    message: str
    suggestion: str
    place: Place
    severity: Literal["error", "warning"] = "error"

    def __str__(self) -> str:
        return f"{self.place}: {self.severity} {self.code}: {self.message}"


class SqlassayError(Exception):
    """Base of everything the API raises on purpose."""


class UsageError(SqlassayError):
    """The request makes no sense for this project: a bad path, dialect or selection."""


class NoProjectError(UsageError):
    """The path exists, and declares nothing."""


class UnreachableError(SqlassayError):
    """The database could not be opened, or went away. The text never holds a password."""


class ProjectError(SqlassayError):
    """The project has faults; `faults` holds all of them."""

    def __init__(self, faults: Iterable[Fault]) -> None:
        self.faults = tuple(faults)
        super().__init__("\n".join(map(str, self.faults)))


def refusal(code: Code, place: Place, message: str, suggestion: str) -> ProjectError:
    return ProjectError([Fault(code, message, suggestion, place)])


class Faults:
    """Collects faults, so that one run reports them all."""

    def __init__(self) -> None:
        self._found: dict[Fault, None] = {}

    def error(self, code: Code, place: Place, message: str, suggestion: str) -> None:
        self.extend([Fault(code, message, suggestion, place)])

    def warn(self, code: Code, place: Place, message: str, suggestion: str) -> None:
        self.extend([Fault(code, message, suggestion, place, "warning")])

    def extend(self, faults: Iterable[Fault]) -> None:
        self._found.update(dict.fromkeys(faults))

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Record a refusal raised in the block, and go on after it."""
        try:
            yield
        except ProjectError as error:
            self.extend(error.faults)

    @property
    def has_errors(self) -> bool:
        return any(fault.severity == "error" for fault in self._found)

    def in_file_order(self) -> tuple[Fault, ...]:
        return tuple(sorted(self._found, key=lambda f: (f.place.file.path, f.place.line, f.place.column)))

    def raise_errors(self) -> None:
        if self.has_errors:
            raise ProjectError(self.in_file_order())


def did_you_mean(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """A suggestion naming the nearest of `known`; failing that `otherwise`, or the first few choices."""
    by_lower = {name.lower(): name for name in known}
    lower = word.lower()
    near = difflib.get_close_matches(lower, by_lower, n=1) or [name for name in by_lower if lower.startswith(name)]
    if near:
        return f"Did you mean '{by_lower[near[0]]}'?"
    choices = list(by_lower.values())
    return otherwise or f"Use one of: {', '.join(choices[:15])}{', ...' if len(choices) > 15 else ''}."
