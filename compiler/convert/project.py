"""A dbt project's files and settings. Its profiles.yml, which holds credentials, is never opened."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from ..faults import Code, Faults, SourceFile, UsageError, refusal
from ..read.files import YAML_SUFFIXES, ProjectFiles
from ..read.yaml_tree import Node, parse_yaml
from .macros import definitions
from .values import as_list, dbt_mapping

_PROJECT_FILE = "dbt_project.yml"
# Each key of dbt_project.yml that lists folders, with its older name and its default.
_FOLDERS = {
    "models": ("model-paths", "source-paths", "models"),
    "seeds": ("seed-paths", "data-paths", "seeds"),
    "snapshots": ("snapshot-paths", "", "snapshots"),
    "tests": ("test-paths", "", "tests"),
    "macros": ("macro-paths", "", "macros"),
    "analyses": ("analysis-paths", "", "analyses"),
    "docs": ("docs-paths", "", "docs"),
}
_WARNING_KEYS = (("error", "include"), ("warn", "exclude", "silence"))
_NOT_PROPERTIES = {_PROJECT_FILE, "profiles.yml", "packages.yml", "dependencies.yml", "selectors.yml"}
_DEFINITION = re.compile(r"\{%[-+]?\s*(?:test\s+|macro\s+(?:\w+__)?test_|macro\s+(?:\w+__)?(?=ge[nt]))(\w+)")
_DOCS_BLOCK = re.compile(r"\{%-?\s*docs\s+(\w+)\s*-?%\}(.*?)\{%-?\s*enddocs", re.DOTALL)
_JINJA_COMMENT = re.compile(r"\{#.*?#\}", re.DOTALL)


class DbtProject:
    """`path` is a project, a file or folder in one, or property files that stand alone."""

    def __init__(self, path: Path, faults: Faults) -> None:
        if not path.exists() or (not path.is_dir() and path.suffix.lower() not in YAML_SUFFIXES):
            problem = "is not YAML" if path.exists() else "does not exist"
            raise UsageError(f"{path} {problem}. Name a dbt project's folder, or one of its property files.")
        path = path.resolve()
        self._wanted = path.parent if path.name == _PROJECT_FILE else path
        root = next((folder for folder in (path, *path.parents) if (folder / _PROJECT_FILE).is_file()), None)
        self.is_whole = root is not None
        self.root = root or (path if path.is_dir() else path.parent)
        self.faults, self._files = faults, ProjectFiles(self.root, faults)
        self.settings = dbt_mapping(self._yaml(_PROJECT_FILE) if root else None)
        self.name = str(self.settings.get("name", ""))

    def _yaml(self, path: str) -> Node | None:
        file = self.text(path)
        return parse_yaml(file, self.faults, last_key_wins=True) if file else None

    def text(self, path: str) -> SourceFile | None:
        return self._files.text(path)

    def is_wanted(self, path: str) -> bool:
        return self._wanted == self.root or (self.root / path).is_relative_to(self._wanted)

    @property
    def variables(self) -> dict[str, Any]:
        declared = mapping(self.settings.get("vars"))
        return declared | mapping(declared.get(self.name))

    @property
    def warnings_fail(self) -> bool:
        flags, event = mapping(self.settings.get("flags")), "LogTestResult"
        options = {key: as_list(value) for key, value in mapping(flags.get("warn_error_options")).items()}
        raised, spared = ([name for key in keys for name in options.get(key, ())] for keys in _WARNING_KEYS)
        return flags.get("warn_error") is True or (
            any(n in raised for n in ("all", "*", event)) and event not in spared
        )

    def find(self, kind: str, *suffixes: str) -> Iterator[tuple[str, tuple[str, ...]]]:
        """Each file of a kind, with the folders between the kind's own and the file."""
        key, older_key, default = _FOLDERS[kind]
        for folder in as_list(self.settings.get(key, self.settings.get(older_key, default))) if self.is_whole else ():
            top = self.root / str(folder)
            for path in self._walk(top, suffixes):
                yield self._relative(path), path.relative_to(top).parts[:-1]

    def _relative(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.root)).as_posix()

    def _walk(self, top: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
        def unreadable(error: OSError) -> None:
            if not isinstance(error, FileNotFoundError):
                place = SourceFile(self._relative(Path(error.filename)), "").place()
                self.faults.error(Code.FILE, place, f"cannot list it: {error.strerror}", "Make it readable.")

        for folder, folders, names in os.walk(top, onerror=unreadable):
            folders[:] = sorted(name for name in folders if name[0] != ".")
            wanted = (name for name in sorted(names) if name.lower().endswith(suffixes) and name[0] not in ".#~")
            yield from (Path(folder, name) for name in wanted)

    @cached_property
    def properties(self) -> list[Node]:
        """Every property file. Those that were not asked for still say where their tables are."""
        paths = [path for kind in _FOLDERS if kind != "docs" for path, _ in self.find(kind, *YAML_SUFFIXES)]
        if self._wanted.is_file():
            paths.append(self._relative(self._wanted))
        elif not self.is_whole:
            for path in self._walk(self.root, YAML_SUFFIXES):
                if path.name == _PROJECT_FILE:
                    raise UsageError(f"{self.root} is not a dbt project. Did you mean {path.parent}?")
                paths.append(self._relative(path))
        documents = (self._yaml(p) for p in dict.fromkeys(paths) if PurePosixPath(p).name not in _NOT_PROPERTIES)
        return [document for document in documents if document]

    @cached_property
    def macros(self) -> dict[str, str]:
        """The file of each test that the project defines, and of each `get_` or `generate_` macro."""
        return {name: path for path, text in self._macro_files.items() for name in _DEFINITION.findall(text)}

    @cached_property
    def macro_sources(self) -> dict[str, str]:
        return {name: source for text in self._macro_files.values() for name, source in definitions(text).items()}

    @cached_property
    def _macro_files(self) -> dict[str, str]:
        paths = (path for kind in ("macros", "tests") for path, _ in self.find(kind, ".sql"))
        return {path: _JINJA_COMMENT.sub("", file.text) for path in paths if (file := self.text(path))}

    @cached_property
    def docs(self) -> dict[str, str]:
        # Only descriptions come from these, so one that cannot be read stops nothing.
        lenient = ProjectFiles(self.root, Faults())
        files = (file for kind in _FOLDERS for path, _ in self.find(kind, ".md") if (file := lenient.text(path)))
        return {name: text.strip() for file in files for name, text in _DOCS_BLOCK.findall(file.text)}

    @cached_property
    def manifest(self) -> dict[str, Any]:
        return self._artifact("manifest", "dbt parse")

    @cached_property
    def catalog(self) -> dict[str, Any]:
        return self._artifact("catalog", "dbt docs generate")

    def _artifact(self, kind: str, command: str) -> dict[str, Any]:
        folder = str(self.settings.get("target-path", "target"))
        path = self.root / ("target" if "{" in folder else folder) / f"{kind}.json"
        if not self.is_whole or not path.is_file():
            return {}
        try:
            content = json.loads(path.read_bytes())
        except (OSError, RecursionError, ValueError):
            content = None
        if not isinstance(content, dict) or not isinstance(content.get("nodes"), dict):
            place = SourceFile(self._relative(path), "").place()
            raise refusal(Code.FILE, place, f"this is not a {kind} of dbt's", f"Run '{command}', or delete it.")
        return content

    def config(self, section: str, path: Sequence[str]) -> dict[str, Any]:
        """What dbt_project.yml sets for a resource: the nearest setting wins. `path` is its folders and its name."""
        levels = [mapping(self.settings.get(section))]
        for step in (self.name, *path):
            levels.append(mapping(levels[-1].get(step)))
        return merged(
            *({key.lstrip("+ "): value for key, value in level.items() if _is_setting(key, value)} for level in levels)
        )


def _is_setting(key: str, value: Any) -> bool:
    """And not a folder."""
    return key[:1] == "+" or not mapping(value) or (key == "contract" and "enforced" in value)


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def merged(*configs: Mapping[str, Any]) -> dict[str, Any]:
    """Later settings replace earlier ones, but tags add up."""
    tags = [tag for config in configs for tag in as_list(config.get("tags"))]
    return {key: value for config in configs for key, value in config.items()} | {"tags": tags}


def folders_of(document: Node) -> tuple[str, ...]:
    """Those by which dbt_project.yml addresses what a property file declares."""
    return PurePosixPath(document.file.path).parts[1:-1]
