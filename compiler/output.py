"""Put a map of path to text on disk, all or nothing, or compare it with what is there."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from .faults import UsageError


def outdated(files: Mapping[str, str], folder: Path) -> list[Path]:
    return [folder / name for name, text in files.items() if _current(folder / name) != text]


def _current(path: Path) -> str | None:
    try:
        return path.read_text(encoding="utf-8")  # a checkout with CRLF is not out of date
    except (OSError, UnicodeDecodeError):
        return None


def write_files(files: Mapping[str, str], folder: Path, rehearse: bool = False) -> None:
    """Each file is written beside its place, and none is moved in until all are written. A rehearsal moves none."""
    pending: dict[Path, Path] = {}
    created: list[Path] = []
    try:
        for name, text in files.items():
            path = folder / name
            if path.is_dir():
                raise UsageError(f"cannot write {path}: it is a folder. Remove it, or choose another place.")
            for parent in reversed(path.parents):
                if not parent.exists():
                    parent.mkdir()
                    created.append(parent)
            pending[path] = path.with_name(f".{path.name}.{os.getpid()}.tmp")
            pending[path].write_bytes(text.encode())
        if rehearse:
            return
        for path, temporary in pending.items():
            temporary.replace(path)
        created.clear()
    except OSError as error:
        raise UsageError(f"cannot write to {folder}: {error.strerror}. Choose another place.") from None
    finally:
        for temporary in pending.values():
            with suppress(OSError):
                temporary.unlink()
        for parent in reversed(created):
            with suppress(OSError):
                parent.rmdir()
