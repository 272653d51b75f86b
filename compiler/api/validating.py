"""`validate`."""

from collections.abc import Sequence
from typing import Unpack

from ..faults import Fault, ProjectError
from .compilation import Compilation, Options, StrPath


def validate(
    path: StrPath = ".", *, dialects: str | Sequence[str] = (), **options: Unpack[Options]
) -> tuple[Fault, ...]:
    """Every error and warning that `compile` would find."""
    try:
        compilation = Compilation(path, options)
        compilation.prepare_all(dialects)
    except ProjectError as error:
        return error.faults
    return compilation.faults.in_file_order()
