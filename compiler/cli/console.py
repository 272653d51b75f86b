"""What commands print in the same way, and how they exit."""

import json
import sys
from collections.abc import Iterable, Sequence
from enum import IntEnum
from pathlib import Path

from ..faults import Fault
from ..render.faults import render_faults
from ..render.terminal import Terminal


class Exit(IntEnum):
    OK = 0
    FAILED = 1
    BAD_INPUT = 2
    UNREACHABLE = 3
    INTERRUPTED = 130
    PIPE_CLOSED = 141


def print_faults(faults: Sequence[Fault]) -> None:
    if faults:
        print(render_faults(faults, Terminal.of(sys.stderr)), file=sys.stderr)


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2, ensure_ascii=(sys.stdout.encoding or "").lower() != "utf-8"))


def print_written(paths: Iterable[Path]) -> None:
    print("\n".join(f"wrote {shown(path)}" for path in paths))


def shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
