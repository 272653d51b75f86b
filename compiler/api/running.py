"""`run` and `test`."""

import os
from dataclasses import replace
from typing import Unpack

from ..execute import driver_for, execute
from ..faults import UsageError
from ..plan.nodes import Script
from ..report import Progress, Report
from .compilation import Compilation, Options, StrPath


def run(
    path: StrPath = ".", *, db: StrPath | None = None, progress: Progress | None = None, **options: Unpack[Options]
) -> Report:
    """Build, check and write. `db` is a DuckDB file or a URL; the default is SQLASSAY_DB, else DuckDB in memory."""
    return _execute("run", path, db, progress, options)


def test(
    path: StrPath = ".", *, db: StrPath | None = None, progress: Progress | None = None, **options: Unpack[Options]
) -> Report:
    """Build and check, and change no target."""
    return _execute("test", path, db, progress, options)


test.__test__ = False  # type: ignore[attr-defined]  # so that pytest does not collect it where it is imported


def _execute(script: Script, path: StrPath, db: StrPath | None, progress: Progress | None, options: Options) -> Report:
    database = os.environ.get("SQLASSAY_DB", "") if db is None else os.fspath(db)
    compilation = Compilation(path, options)
    emitter, (plan,) = compilation.prepare(driver_for(database).dialect, [script])
    compilation.faults.raise_errors()
    if script == "test" and not plan.has_checks:
        raise UsageError("there is no check to run. Declare one, or widen the selection.")
    report = execute(emitter.script(plan), database, compilation.project.root, progress)
    return replace(report, warnings=compilation.faults.in_file_order())
