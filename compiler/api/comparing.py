"""`diff`."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from ..compare import compare
from ..compare.changes import Diff, Finding
from ..compare.git import export
from ..compare.snapshot import Snapshot, read_manifest
from ..emit.manifest import document
from ..faults import NoProjectError, ProjectError, UsageError
from ..paths import StrPath
from ..read.files import YAML_SUFFIXES
from ..resources import dialect_names
from ..wording import printable, quoted
from .compilation import Compilation, Options
from .compiling import manual_nodes
from .environments import Compared, with_environments

Side = Snapshot | Compilation


def diff(
    path: StrPath = ".",
    new: StrPath | None = None,
    *,
    base: str | None = None,
    dialect: str | None = None,
    **options: Unpack[Options],
) -> Diff:
    """Compare `path` with `new`, or its state at the git ref `base` with `path`. Each is a project or a manifest."""
    if (new is None) == (base is None):
        raise UsageError("name two plans, as in 'diff OLD NEW', or one and a git ref, as in 'diff --base main'.")
    if new is not None:
        after = _read(Path(new), str(new), options)
        return _compare(_read(Path(path), str(path), options, is_old=True), after, str(path), dialect)
    assert base is not None
    return _since(base, Path(path), dialect, options)


def diff_stored(stored: Path, manifest: str) -> Diff | None:
    """From a manifest on disk to the text of a new one. None if the first does not open, or if they mean the same."""
    try:
        found = compare(read_manifest(stored, str(stored)), Snapshot.of(json.loads(manifest)))
    except UsageError:
        return None
    return found if found.changes else None


def _since(base: str, path: Path, dialect: str | None, options: Options) -> Diff:
    called = f"{path} at {printable(base)}"
    emptied = None
    try:
        after = _read(path, str(path), options)
    except NoProjectError as error:
        after, emptied = Snapshot(), error  # its last check may be what was removed
    # A lone file takes its settings from the project around it.
    whole = after.project.root if isinstance(after, Compilation) else path.resolve()
    with tempfile.TemporaryDirectory(prefix="sqlassay-") as folder:
        old = export(base, whole, Path(folder)) / path.resolve().relative_to(whole)
        try:
            before = _read(old, called, options, is_old=True) if old.exists() else None
        except NoProjectError:
            before = None
        if before:
            return _compare(before, after, called, dialect)
    if emptied:
        raise emptied
    absent = Finding("review", f"there was none here at {quoted(base)}, so all of it is new")
    return _compare(Snapshot(), after, called, dialect, [absent])


def _read(path: Path, called: str, options: Options, is_old: bool = False) -> Side:
    if path.is_dir() or path.suffix.lower() in YAML_SUFFIXES:
        return Compared(path, options, is_old)
    if options.get("select") or options.get("exclude"):
        raise UsageError(f"{called} is compiled already, so nothing can be selected from it. Compare the projects.")
    return read_manifest(path, called)


def _compare(old: Side, new: Side, old_called: str, dialect: str | None, notes: Sequence[Finding] = ()) -> Diff:
    dialect = dialect or next((name for name in _dialects(new) if name in _dialects(old)), None)
    after = _snapshot(new, dialect)
    try:
        before = _snapshot(old, dialect)
    except (ProjectError, UsageError) as error:
        faults = error.faults if isinstance(error, ProjectError) else ()
        reason = next((fault for fault in faults if fault.severity == "error"), error)
        raise UsageError(f"the old project, {old_called}, does not compile: {printable(str(reason))}") from error
    found = compare(before, after, notes)
    if isinstance(old, Compared) and isinstance(new, Compared) and not new.options.get("env"):
        return with_environments(found, old, new, lambda old, new: _compare(old, new, old_called, dialect))
    return found


def _dialects(side: Side) -> Sequence[str]:
    if isinstance(side, Compilation):
        return side.project.targets
    return [name for name in dialect_names() if name == side.settings.get("dialect")]


def _snapshot(side: Side, dialect: str | None) -> Snapshot:
    if isinstance(side, Snapshot):
        return side
    dialect = dialect or side.project.targets[0]
    if not side.options.get("select") and all(dataset.manual for dataset in side.project.datasets):
        jobs = [dataset.name for dataset in side.project.datasets if dataset.owns_target]
        side.options = side.options | {"select": jobs}  # or there would be no plan to compare
    _, (plan,) = side.prepare(dialect, ["run"])
    side.faults.raise_errors()
    return Snapshot.of(document(plan, dialect, manual_nodes(side, dialect, plan)))
