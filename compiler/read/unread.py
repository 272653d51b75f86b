"""Files that look like a part of the project, and that their names keep from being read."""

import re
from difflib import SequenceMatcher

from ..faults import Code, Faults, SourceFile
from .files import YAML_SUFFIXES, ProjectFiles

# Notepad and TextEdit add these to the name that was typed.
_ADDED_ENDING = re.compile(r"(?P<meant>.+\.(?:ya?ml|sql))(?:\.txt|\.rtf|[. ]+)", re.IGNORECASE)
_SETTINGS = re.compile(r"(?:sqlassay|project|connections)\.ya?ml")
_SETTINGS_LIKE = re.compile(r"\.?(?P<stem>[^.]+)\.(?:y\w*|toml|json|txt|ini|cfg|conf)", re.IGNORECASE)
_SETTING = re.compile(r"(?m)^\W*(?:gate|check_samples|history|timezone|dialect|tables)\W*[:=]")
_CONTRACT = re.compile(r".*\.(?:pre_run|post_run|skip)\.sql")
_DATA_OR_PROSE = (".csv", ".tsv", ".parquet", ".jsonl", ".ndjson", ".gz", ".md", ".rst", ".html", ".py")


def has_key(text: str, key: str) -> bool:
    return bool(re.search(rf"""(?im)^[^#\n]*?(?<![\w.-])["']?{key}["']?\s*:""", text))


def looks_like_jobs(text: str) -> bool:
    return (has_key(text, "topic") and has_key(text, "item")) or bool(re.search(r"(?m)^- +conf *:", text))


def has_job_contracts(files: ProjectFiles) -> bool:
    return any(_CONTRACT.fullmatch(path.lower()) for path in files.paths)


def report_unread(files: ProjectFiles, has_jobs: bool, faults: Faults) -> None:
    """An ending that an editor added is an error. Any other may be meant, as in `t.yml.bak`, and gets a warning."""
    for path in files.other_paths:
        added, place = _ADDED_ENDING.fullmatch(path), SourceFile(path, "").place()
        meant = added["meant"] if added else ""
        is_in_our_folders = path.lower().startswith(("checks/", "pipelines/"))
        if added and not files.find(meant) and (is_in_our_folders or _is_ours(meant.lower(), files.glance(path))):
            message = "this file is not read, because of the ending of its name"
            faults.error(Code.FILE, place, message, f"Rename it to {meant}, or remove it.")
        elif is_in_our_folders and not path.lower().endswith(_DATA_OR_PROSE) and _holds_checks(files.glance(path)):
            faults.warn(Code.UNUSED, place, "these checks are not read", "End the file's name in .yml, or remove it.")
    for path in files.paths:
        if path.lower().startswith("checks/") and path.lower().endswith(".sql") and not has_jobs:
            place = SourceFile(path, "").place()
            faults.warn(Code.UNUSED, place, "SQL under checks/ is not run", "Make it a table file's custom_sql.")
    for path in _misnamed_settings(files):
        place = SourceFile(path, "").place()
        faults.error(Code.FILE, place, "these settings are not read", "Rename the file to sqlassay.yml, or remove it.")


def _misnamed_settings(files: ProjectFiles) -> list[str]:
    """Such as `.sqlassay.yml` or `sqlasay.yml`. Without its settings, a project would run with no gate."""
    if files.only or any(files.find("sqlassay" + suffix) for suffix in YAML_SUFFIXES):
        return []
    named = filter(None, map(_SETTINGS_LIKE.fullmatch, files.names_at_root()))
    near = (name[0] for name in named if SequenceMatcher(None, name["stem"].lower(), "sqlassay").ratio() > 0.8)
    return [path for path in near if _SETTING.search(files.glance(path))]


def _is_ours(path: str, text: str) -> bool:
    return bool(_SETTINGS.fullmatch(path) or _CONTRACT.fullmatch(path)) or looks_like_jobs(text)


def _holds_checks(text: str) -> bool:
    return has_key(text, "(?:checks|types)") and has_key(text, "(?:table|file|pipeline)")
