"""`init` and `schema`."""

import json
import os
from pathlib import Path

from ..editor.schemas import KINDS, bundled, file_name
from ..editor.settings import SCHEMA_FOLDER, SETTINGS_FILE, schema_patterns
from ..faults import UsageError
from ..output import write_files
from ..paths import StrPath
from ..read import yaml_kinds
from ..resources import SCHEMAS, STARTER


def init(path: StrPath = ".") -> list[Path]:
    """Start a small project that runs as it is, wired up for editors. Replaces no file."""
    folder = Path(path)
    sources = sorted(source for source in STARTER.rglob("*") if source.is_file())
    files = {source.relative_to(STARTER).as_posix(): source.read_text(encoding="utf-8") for source in sources}
    if taken := [name for name in files if os.path.lexists(folder / name)]:
        raise UsageError(
            f"{folder / taken[0]} exists already. Name a new folder, or use 'sqlassay schema' to set up the editor."
        )
    return _write(files | _absent(_schemas(f"{SCHEMA_FOLDER}/") | _settings(folder), folder), folder)


def schema(path: StrPath = ".", *, out: StrPath | None = None) -> list[Path]:
    """Write or renew a project's JSON Schemas, and VS Code's settings if it has none.

    With `out`, write the schemas alone into that folder, with those of the documents that we produce.
    """
    if out is not None:
        produced = (source for source in sorted(SCHEMAS.glob("*.json")) if source.name != file_name("checks"))
        return _write({source.name: source.read_text(encoding="utf-8") for source in produced} | _schemas(), Path(out))
    folder = Path(path)
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder. Name a project's folder, or pass --out.")
    return _write(_schemas(f"{SCHEMA_FOLDER}/") | _absent(_settings(folder), folder), folder)


def missing_settings(path: StrPath = ".") -> str | None:
    """The setting to paste into the project's own VS Code settings, unless they have all of it."""
    folder = Path(path)
    patterns = _patterns(folder)
    try:
        # Searched and not parsed, since the file may hold comments.
        present = (folder / SETTINGS_FILE).read_text(encoding="utf-8", errors="replace")
    except OSError:
        present = ""
    wanted = (json.dumps(text, ensure_ascii=False) for schema, own in patterns.items() for text in (schema, *own))
    return None if all(text in present for text in wanted) else _setting(patterns)


def _schemas(prefix: str = "") -> dict[str, str]:
    return {prefix + file_name(kind): json.dumps(bundled(kind), indent=2) + "\n" for kind in KINDS}


def _patterns(folder: Path) -> dict[str, list[str]]:
    return schema_patterns(yaml_kinds(folder) if folder.is_dir() else {})


def _setting(patterns: dict[str, list[str]]) -> str:
    lines = (f'    "{schema}": {json.dumps(own, ensure_ascii=False)}' for schema, own in patterns.items())
    return '  "yaml.schemas": {\n' + ",\n".join(lines) + "\n  }"


def _settings(folder: Path) -> dict[str, str]:
    return {SETTINGS_FILE: f"{{\n{_setting(_patterns(folder))}\n}}\n"}


def _absent(files: dict[str, str], folder: Path) -> dict[str, str]:
    return {name: text for name, text in files.items() if not os.path.lexists(folder / name)}


def _write(files: dict[str, str], folder: Path) -> list[Path]:
    write_files(files, folder)
    return [folder / name for name in files]
