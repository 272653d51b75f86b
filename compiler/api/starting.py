"""`init`."""

import os
from pathlib import Path

from ..faults import UsageError
from ..output import write_files
from ..resources import STARTER


def init(path: str | os.PathLike[str] = ".") -> list[Path]:
    """Start a small project that runs as it is. Refuses to replace any file."""
    folder = Path(path)
    sources = sorted(source for source in STARTER.rglob("*") if source.is_file())
    files = {source.relative_to(STARTER).as_posix(): source.read_text(encoding="utf-8") for source in sources}
    if taken := [name for name in files if os.path.lexists(folder / name)]:
        raise UsageError(f"{folder / taken[0]} exists already. Name a new folder.")
    write_files(files, folder)
    return [folder / name for name in files]
