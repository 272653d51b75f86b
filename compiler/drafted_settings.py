"""The `dialect` of a project that receives drafts, so that SQL added to it later is not read as DuckDB's."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from .column_types import Kind
from .dialect import load_dialect
from .drafts import Value, mapping_lines
from .faults import Faults, SourceFile
from .paths import on_disk
from .read.files import YAML_SUFFIXES, ProjectFiles
from .read.settings import read_settings
from .read.yaml_tree import Node, parse_yaml
from .resources import dialect_names

DEFAULT_DIALECT = "duckdb"
SETTINGS_FILE = "sqlassay.yml"
# What a table file holds that would mean something else, or nothing, under another dialect.
_BOUND_KEYS = {"sql", "where", "to_where", "derive", "file"}


@dataclass(frozen=True)
class Receiver:
    """The project, as it will be once `files` are written."""

    dialect: str = DEFAULT_DIALECT
    targets: tuple[str, ...] = (DEFAULT_DIALECT,)
    check_samples: bool = True
    has_settings: bool = False
    files: Mapping[str, str] = field(default_factory=dict)  # its settings, if they change
    obstacle: str | None = None  # why its dialect is not the one wanted

    def can_declare(self, kind: Kind | None) -> bool:
        """Whether every script of the project can check that a column is of this kind."""
        return all(kind in load_dialect(target).types for target in self.targets)


def receiver(folder: Path, wanted: str | None, is_replaced: Callable[[str], bool]) -> Receiver:
    """A dialect that the user chose stays: by naming it, or by writing SQL in the default one."""
    if not folder.is_dir():
        return _with_dialect(Receiver(), wanted, SETTINGS_FILE, "")
    faults = Faults()
    files = ProjectFiles(folder, faults)
    settings = read_settings(files, faults)
    faults.raise_errors()
    path = next((path for suffix in YAML_SUFFIXES if (path := files.find("sqlassay" + suffix))), None)
    project = Receiver(settings.dialect, settings.targets, settings.check_samples, path is not None)
    if wanted in (None, project.dialect):
        return project
    text = on_disk(folder, path).read_bytes().decode() if path else ""
    if _parsed(text).get("dialect"):
        return replace(project, obstacle=f"{path} says so")
    if bound := next(_bound_files(files, is_replaced), None):
        return replace(project, obstacle=f"{bound} is written for it")
    if path and on_disk(folder, path).is_symlink():
        return replace(project, obstacle=f"{path} is a link, which other projects may share")
    return _with_dialect(project, wanted, path or SETTINGS_FILE, text)


def _with_dialect(project: Receiver, wanted: str | None, path: str, text: str) -> Receiver:
    if wanted is None or wanted == project.dialect:
        return project
    added: dict[str, Value] = {"dialect": wanted}
    targets = (wanted,) if wanted in dialect_names() and not _parsed(text).get("targets") else project.targets
    if wanted not in dialect_names() and not _parsed(text).get("targets"):
        added["targets"] = list(targets)
    for edited in _edits(text, mapping_lines(added)):
        if _parsed(edited).data == (_parsed(text).data or {}) | added:
            return replace(project, dialect=wanted, targets=targets, files={path: edited})
    return replace(project, obstacle=f"{path} has no place for another key")


def _edits(text: str, lines: list[str]) -> Iterator[str]:
    """With the lines at its end, or inside its braces. All else stays as it was saved."""
    newline = "\r\n" if "\r\n" in text else "\n"
    first_key = next(iter(_parsed(text).keys.values()), None)
    indent = " " * (first_key.column - 1 if first_key else 0)
    ended = text + newline if text and not text.endswith("\n") else text
    yield ended + "".join(indent + line + newline for line in lines)
    for brace in re.finditer(r"\{", text):
        yield f"{text[: brace.end()]} {', '.join(lines)},{text[brace.end() :]}"


def _parsed(text: str) -> Node:
    """Empty if it is no sound YAML."""
    faults = Faults()
    root = parse_yaml(SourceFile(SETTINGS_FILE, text.removeprefix("\ufeff").replace("\r\n", "\n")), faults)
    return root if root and not faults.in_file_order() else Node.empty()


def _bound_files(files: ProjectFiles, is_replaced: Callable[[str], bool]) -> Iterator[str]:
    for path in files.paths:
        name = path.lower()
        if name.startswith("pipelines/") and name.endswith(".sql"):
            yield path
        elif name.startswith(("checks/", "rules/")) and name.endswith(YAML_SUFFIXES) and not is_replaced(path):
            yield from [path] * _is_bound(files.yaml(path) or Node.empty())


def _is_bound(node: Node) -> bool:
    return not _BOUND_KEYS.isdisjoint(node.fields) or any(map(_is_bound, (*node.fields.values(), *node.items)))
