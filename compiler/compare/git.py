"""A project's files as they were at a git ref, read from git's objects alone."""

import os
import posixpath
import subprocess
from pathlib import Path, PurePosixPath

from ..faults import UsageError
from ..read.files import PROJECT_SUFFIXES
from ..wording import printable

_SUFFIXES = (*PROJECT_SUFFIXES, "pyvenv.cfg")
# Git sets these for a hook, and they would misplace a project in a subfolder.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
_LINK, _SUBMODULE = "120000", "160000"


def export(ref: str, path: Path, folder: Path) -> Path:
    """Copy what `path` held at `ref` into an empty folder, and return its place there. It may not exist."""
    start = path if path.is_dir() else path.parent
    top = _git(start, "rev-parse", "--show-toplevel")
    if top.returncode:
        reason = printable(os.fsdecode(top.stderr).partition("\n")[0].removeprefix("fatal: "))
        raise UsageError(f"--base needs git, which says of {path}: {reason}. Name two plans: diff OLD NEW.")
    root = Path(os.fsdecode(top.stdout.removesuffix(b"\n"))).resolve()
    inside = path.relative_to(root).as_posix()
    if tree := _tree(root, ref):
        _copy(root, tree, inside, folder)
    return folder / inside


def _tree(root: Path, ref: str) -> str | None:
    found = _git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    if not found.returncode and not found.stdout.startswith(b"^"):
        return found.stdout.decode().strip()
    if ref == "HEAD":  # before the first commit
        return None
    raise UsageError(
        f"git knows no commit '{printable(ref)}'. Check its spelling, or fetch it if the clone is shallow."
    )


def _copy(root: Path, commit: str, inside: str, folder: Path) -> None:
    """Copy one path of a commit, and whatever its symbolic links lead to."""
    entries = {}
    for line in _output(root, "ls-tree", "-r", "-z", "--full-tree", commit).split(b"\0")[:-1]:
        about, _, name = os.fsdecode(line).partition("\t")
        if ".." not in PurePosixPath(name).parts and not name.startswith("/"):
            entries[name] = about.split()[::2]
    links: dict[str, str] = {}
    pending = [inside]
    while pending:
        wanted = pending.pop()
        found = {name: entries.pop(name) for name in list(entries) if _overlap(name, wanted)}
        for name, (mode, digest) in found.items():
            if mode == _SUBMODULE:
                _copy_submodule(root / name, digest, folder / name)
        blobs = {
            name: digest
            for name, (mode, digest) in found.items()
            if mode == _LINK or (mode != _SUBMODULE and (name == wanted or name.lower().endswith(_SUFFIXES)))
        }
        for name, content in zip(blobs, _contents(root, list(blobs.values())), strict=True):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            if found[name][0] != _LINK:
                (folder / name).write_bytes(content)
                continue
            target = posixpath.normpath(posixpath.join(posixpath.dirname(name), os.fsdecode(content)))
            is_outside = posixpath.isabs(target) or target.partition("/")[0] == ".."
            links[name] = str((root if is_outside else folder) / target)
            pending += [] if is_outside else [target]
    for name, target in links.items():  # last, so that nothing is written through one
        (folder / name).symlink_to(target)


def _overlap(name: str, wanted: str) -> bool:
    return wanted == "." or f"{name}/".startswith(f"{wanted}/") or wanted.startswith(f"{name}/")


def _copy_submodule(checkout: Path, commit: str, folder: Path) -> None:
    if (checkout / ".git").exists():
        _copy(checkout, commit, ".", folder)
    elif not checkout.is_dir():  # one that was never checked out is empty on both sides
        raise UsageError(f"the submodule {checkout} is gone, so its old files are unknown. Use: diff OLD NEW.")


def _contents(root: Path, digests: list[str]) -> list[bytes]:
    output = _output(root, "cat-file", "--batch", stdin="".join(f"{digest}\n" for digest in digests).encode())
    contents, position = [], 0
    for _ in digests:
        start = output.index(b"\n", position) + 1
        size = output[position:start].split()[-1]
        if not size.isdigit():
            raise UsageError(f"git lacks some of the old files of {root}. Fetch them.")
        contents.append(output[start : start + int(size)])
        position = start + int(size) + 1
    return contents


def _output(root: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    done = _git(root, *arguments, stdin=stdin)
    if done.returncode:
        raise UsageError(f"git cannot read {root}: {printable(os.fsdecode(done.stderr).strip())}. Fetch what it lacks.")
    return done.stdout


def _git(folder: Path, *arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    environment = {key: value for key, value in os.environ.items() if key not in _HOOK_VARIABLES}
    try:
        return subprocess.run(["git", "-C", folder, *arguments], input=stdin, env=environment, capture_output=True)
    except FileNotFoundError:
        raise UsageError("--base needs git, which is not installed. Name two plans: diff OLD NEW.") from None
