"""A run's report as text, and in files."""

import json
import os
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path
from typing import Literal

from ..faults import UsageError
from ..model import File
from ..output import write_files
from ..paths import StrPath, on_disk
from ..plan.nodes import Plan
from ..report import Report

Format = Literal["text", "json", "junit", "html", "markdown"]

_BY_ENDING: dict[str, Format] = {
    ".html": "html",
    ".htm": "html",
    ".xml": "junit",
    ".json": "json",
    ".md": "markdown",
    ".txt": "text",
}


class ReportNotWrittenError(UsageError):
    """The run is over and its writes stand, but a report's file could not be written. `report` is what it found."""

    def __init__(self, message: str, report: Report) -> None:
        super().__init__(message)
        self.report = report


def format_report(report: Report, format: Format = "text") -> str:
    """The whole report. For HTML to show SQL and trends, the run needs `details=True`."""
    match format:
        case "text":
            from ..render.report import render_report
            from ..render.terminal import Terminal

            return render_report(report, Terminal(), everything=True) + "\n"
        case "json":
            # A JSON value may hold half of a surrogate pair, which UTF-8 cannot.
            text = json.dumps(report.to_dict(), indent=2, ensure_ascii=False)
            return text.encode(errors="backslashreplace").decode() + "\n"
        case "junit":
            from ..render.junit import render_junit

            return render_junit(report)
        case "html":
            from ..render.html import render_html

            return render_html(report)
        case "markdown":
            from ..render.markdown import render_markdown

            return render_markdown(report)
    raise UsageError(f"unknown report format {format!r}. Use text, json, junit, html or markdown.")


class ReportFiles:
    """The files that a run's report goes to. What would stop one from being written is found before the run."""

    def __init__(self, paths: StrPath | Iterable[StrPath]) -> None:
        self._formats: dict[Path, Format] = {}
        for given in [paths] if isinstance(paths, str | os.PathLike) else paths:
            format = _BY_ENDING.get(os.path.splitext(given)[1].lower())  # noqa: PTH122 - `a.xml/` names a folder
            if not format:
                raise UsageError(
                    f"cannot tell the format of the report '{given}'. End its name in .html, .xml, .json, .md or .txt."
                )
            self._formats[real_path(given)] = format

    @property
    def need_details(self) -> bool:
        return "html" in self._formats.values()

    def check(self, plan: Plan, root: Path, database: object) -> None:
        for path in self._formats:
            if is_among_data(path, plan, root, database):
                raise UsageError(f"the report {path} would be among this run's data. Choose another name.")
            write_files({path.name: ""}, path.parent, rehearse=True)
            if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
                raise UsageError(f"cannot write {path}: it is read-only, or no plain file. Choose another place.")

    def write(self, report: Report) -> None:
        """One file's failure does not cost the others."""
        problems = []
        for path, format in self._formats.items():
            try:
                write_files({path.name: format_report(report, format)}, path.parent)
            except UsageError as error:
                problems.append(f"the run is over, but {path.name} was not written: {error}")
        if problems:
            raise ReportNotWrittenError("\n".join(problems), report)


def is_among_data(path: Path, plan: Plan, root: Path, database: object) -> bool:
    data = (rows for rows in (*plan.reads, *(write.target for write in plan.writes)) if isinstance(rows, File))
    return (isinstance(database, str) and path == real_path(database)) or any(_holds(rows, root, path) for rows in data)


def real_path(path: StrPath) -> Path:
    """Through links, so that a link is written through and not replaced. A shell leaves `~` in `--report=~/a.xml`."""
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 - Path's methods raise on odd paths


def _holds(rows: File, root: Path, path: Path) -> bool:
    """Also where the path is a pattern that the report would match from now on."""
    place = real_path(on_disk(root, rows.path))
    if "**" in place.parts:
        return fnmatch(str(path), str(place).replace(f"**{os.sep}", "*"))
    return path == place or path.match(str(place))
