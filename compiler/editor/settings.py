"""Which schema an editor applies to which file: the `yaml.schemas` setting of the YAML language server."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from urllib.parse import quote

from .schemas import KINDS, file_name

SCHEMA_FOLDER = ".sqlassay"
SETTINGS_FILE = ".vscode/settings.json"

# Where a kind of file usually is, without its ending. The server lets a pattern start in any folder.
_USUAL = {
    "table": "checks/**/*",
    "rule": "rules/**/*",
    "sidecar": "pipelines/configs/**/*",
    "sqlassay": "sqlassay",
    "project": "project",
    "connections": "connections",
    "jobs": "_config.*",
}


def schema_patterns(paths: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """The patterns for each schema. `paths` has a project's files by kind."""
    patterns = {f"./{SCHEMA_FOLDER}/{file_name(kind)}": list(_patterns(kind, paths)) for kind in KINDS}
    return {schema: own for schema, own in patterns.items() if own}


def _patterns(kind: str, paths: Mapping[str, Sequence[str]]) -> Iterator[str]:
    if kind in _USUAL:
        yield f"{_USUAL[kind]}.{{yml,yaml}}"
    yield from (_literal(path) for path in paths.get(kind, ()) if not _is_usual(path, kind))
    others = [(other, path) for other in paths if other != kind for path in paths[other]]
    if kind == "table":  # the project's own folder may be called checks, and then the pattern takes every file
        yield from (f"!{usual}.{{yml,yaml}}" for other, usual in _USUAL.items() if other != kind)
        yield from (f"!{_literal(path)}" for other, path in others if not _is_usual(path, other))
    else:
        yield from (f"!{_literal(path)}" for _, path in others if _is_usual(path, kind))


def _is_usual(path: str, kind: str) -> bool:
    stem, _, ending = path.rpartition(".")
    return (
        kind in _USUAL and ending in ("yml", "yaml") and fnmatchcase(f"/{stem}", "*/" + _USUAL[kind].replace("**/", ""))
    )


def _literal(path: str) -> str:
    """The server matches a file's URI, at times decoded and at times not, and has no way to escape a wildcard."""
    encoded = quote(os.fsencode(path))
    return path if encoded == path else "{" + encoded + "," + re.sub(r"[^\w ./-]", "?", path) + "}"
