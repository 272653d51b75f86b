"""`validate`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from ..faults import Fault, Faults, ProjectError
from ..paths import StrPath
from ..read.files import ProjectFiles
from .compilation import Compilation, Options


def validate(
    path: StrPath = ".", *, dialects: str | Sequence[str] = (), **options: Unpack[Options]
) -> tuple[Fault, ...]:
    """Every error and warning that `compile` would find."""
    try:
        compilation = Compilation(path, options)
        for emitter, plans in compilation.prepare_all(dialects).values():
            if emitter.dialect.max_script_bytes and not compilation.faults.has_errors:
                with compilation.faults.collecting():
                    emitter.script(plans[0])
    except ProjectError as error:
        return error.faults
    return compilation.faults.in_file_order()


def folder_in_repository(path: StrPath = ".") -> Path:
    """Where the paths of a project's faults start, as seen from its repository's root, or else from here."""
    folder = ProjectFiles(Path(path), Faults()).root
    repositories = [parent for parent in (folder, *folder.parents) if (parent / ".git").exists()]
    # A checkout on a runner that lacks git has no .git.
    for base in (*repositories, Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve(), Path.cwd()):
        if folder.is_relative_to(base):
            return folder.relative_to(base)
    return folder
