"""`rows`."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TextIO, Unpack, overload

from ..execute import Access, open_session
from ..execute.drivers import database_of, dialect_of
from ..execute.export import distinct_names, write_parquet, write_text
from ..execute.session import Session, StatementError
from ..execute.streams import Batch, Format, Reading
from ..faults import SqlassayError, UsageError
from ..names import Table
from ..paths import StrPath
from ..plan.nodes import CheckNode, Plan
from ..wording import counted, listed, shorten
from .compilation import Compilation, Options
from .reporting import is_among_data, real_path

_BY_ENDING: dict[str, Format] = {
    ".csv": "csv",
    ".parquet": "parquet",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
}


class QueryError(SqlassayError):
    """The database could not answer a check's query."""


class RowsOptions(Options, total=False):
    db: object
    dialect: str | None
    params: Mapping[str, object] | None
    limit: int | None


@overload
def rows(path: StrPath = ".", *, out: None = None, **options: Unpack[RowsOptions]) -> Iterator[dict[str, Any]]: ...
@overload
def rows(path: StrPath = ".", *, out: StrPath | TextIO, **options: Unpack[RowsOptions]) -> int: ...
def rows(
    path: StrPath = ".", *, out: StrPath | TextIO | None = None, **options: Unpack[RowsOptions]
) -> Iterator[dict[str, Any]] | int:
    """Every offending row of the one selected check, whole, less its redacted columns. It changes nothing.

    Without `out` it gives the rows one by one, as dicts. With it, it writes them and returns how many there were:
    as CSV to a stream, or to a file that ends in .csv, .parquet, .json or .jsonl. `db`, `dialect` and `params` are
    those of `run`.
    """
    found = _Rows(path, options)
    if out is None:
        return found.dicts()
    return found.to_file(out) if isinstance(out, str | os.PathLike) else found.to_stream(out)


class _Rows:
    def __init__(self, path: StrPath, options: RowsOptions) -> None:
        self._database, limit = database_of(options.pop("db", None)), options.pop("limit", None)
        self._dialect, given = dialect_of(self._database, options.pop("dialect", None)), options.pop("params", {})
        if limit is not None and (type(limit) is not int or not 0 <= limit < 2**63):
            raise UsageError("the limit must be a whole number, and not negative.")
        compilation = Compilation(path, options)
        emitter, (self._plan,) = compilation.prepare(self._dialect, ["test"])
        compilation.faults.raise_errors()
        self._check, self._root = _the_check(self._plan, compilation.chosen), compilation.project.root
        compilation.give(emitter, self._plan, given)
        self._offenders = found = emitter.offenders_of(self._check)
        self._reading = Reading.of(found.sql, emitter.dialect, self._plan.row_security, limit, found.is_scan)
        vouching = (compilation.graph.nodes[voucher.name] for voucher in self._check.vouchers)
        self._vouching = [
            (node, Reading.of(emitter.offenders_of(node).sql, emitter.dialect, self._plan.row_security, None, False))
            for node in vouching
            if isinstance(node, CheckNode)
        ]

    def dicts(self) -> Iterator[dict[str, Any]]:
        with self._session() as session, self._result(session, None) as (columns, batches):
            yield from (dict(zip(columns, row, strict=True)) for batch in batches for row in batch)

    def to_stream(self, out: TextIO) -> int:
        with self._session() as session, self._result(session, "csv") as (columns, batches):
            return write_text(columns, batches, out, "csv")

    def to_file(self, out: StrPath) -> int:
        """It is written beside its place, and moved there once it is whole."""
        if not (format := _BY_ENDING.get(os.path.splitext(out)[1].lower())):  # noqa: PTH122 - `a.csv/` names a folder
            raise UsageError(f"cannot tell the format of '{out}'. End its name in .csv, .parquet, .json or .jsonl.")
        target = real_path(out)
        if is_among_data(target, self._plan, self._root, self._database):
            raise UsageError(f"{target} would be among the data that is checked. Choose another name.")
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise UsageError(f"cannot write {target}: it is read-only, or no plain file. Choose another place.")
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(prefix=".sqlassay-", dir=target.parent) as folder:
                count = self._write(draft := Path(folder, "draft"), format)
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                draft.replace(target)
        except OSError as error:
            raise UsageError(f"cannot write {target}: {error.strerror or error}. Choose another place.") from None
        return count

    def _write(self, file: Path, format: Format) -> int:
        with self._session() as session:
            if format in ("csv", "parquet") and (copy := getattr(session, "copy", None)):
                return int(copy(self._reading, self._shown, file, format))
            with self._result(session, format) as (columns, batches):
                if format == "parquet":
                    return write_parquet(columns, batches, file)
                with file.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream:
                    return write_text(columns, batches, stream, format)

    def _session(self) -> AbstractContextManager[Session]:
        self._require_redacted_columns()
        return self._opened()

    @contextmanager
    def _opened(self) -> Iterator[Session]:
        access = Access(self._root, expects_tables=any(isinstance(rows, Table) for rows in self._plan.reads))
        with closing(open_session(self._database, access, self._dialect)) as session:
            try:
                yield session
            except StatementError as error:
                reason = error.error_class if self._check.private else str(error)
                raise QueryError(f"the query of '{self._check.name}' erred: {reason}") from None

    def _require_redacted_columns(self) -> None:
        for node, reading in self._vouching:
            with self._opened() as session, closing(session.stream(reading)) as stream:
                missing = [str(row[0]) for batch in list(stream)[1:] for row in batch]
            if missing:
                message = f"'{node.dataset.name}' lacks {listed(missing)}, so what should be redacted could show"
                raise UsageError(f"{message}. Correct 'redact' at {node.place}.")

    @contextmanager
    def _result(self, session: Session, format: Format | None) -> Iterator[tuple[list[str], Iterator[Batch]]]:
        with closing(session.stream(replace(self._reading, format=format))) as stream:
            [columns] = next(stream)
            shown = self._shown(columns)
            batches = _limited(stream, self._reading.limit)
            if len(shown) < len(columns):
                batches = ([[row[place] for place in shown] for row in batch] for batch in batches)
            yield list(shown.values()), batches

    def _shown(self, columns: Sequence[str]) -> dict[int, str]:
        """The name of each column that may be shown, by its place."""
        places = [place for place, column in enumerate(columns) if self._offenders.shows(column)]
        if not places:
            raise UsageError(f"every column of '{self._check.name}' is redacted, so there is nothing to show.")
        return dict(zip(places, distinct_names([columns[place] for place in places]), strict=True))


def _limited(batches: Iterator[Batch], limit: int | None) -> Iterator[Batch]:
    while limit != 0 and (batch := next(batches, None)) is not None:
        yield (batch := batch[:limit])
        limit = limit and limit - len(batch)


def _the_check(plan: Plan, chosen: set[str]) -> CheckNode:
    checks = [n for n in plan.nodes if isinstance(n, CheckNode) and n.name in chosen and not n.check.disabled]
    checks = [node for node in checks if not node.check.vouches] or checks
    if not checks:
        raise UsageError("the selection holds no check that is turned on. 'sqlassay ls' lists the checks.")
    if len(checks) > 1:
        names = shorten(", ".join(node.name for node in checks), 300)
        raise UsageError(f"the selection holds {counted(len(checks), 'check')}. Choose one with --select: {names}")
    return checks[0]
