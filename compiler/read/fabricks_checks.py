"""A job's `check_options`, its contracts and its automatic duplicate checks."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Literal

from ..faults import Code, Faults, Place
from ..model import Check, Contract, Duplicates, MergeKeys, RowCount, Skip
from ..names import Name, Table
from ..sql.query import Query
from .checks import read_checks
from .declaration import declaration
from .declared_types import read_types
from .rules import read_bounds
from .yaml_tree import Node

KEY, SOURCE, TIMESTAMP = Name("__key"), Name("__source"), Name("__timestamp")

Subject = Literal["rows", "target"]
_PHASES: dict[str, Subject] = {"pre_run": "rows", "post_run": "target"}


class JobChecks:
    """Reads one job's checks. `locate` gives the path of its `pre_run`, `post_run` or `skip` file, if any."""

    def __init__(
        self,
        job: Node,
        locate: Callable[[str], str | None],
        read_sql: Callable[[str], Query | None],
        dialect: str,
        faults: Faults,
    ) -> None:
        self._job, self._options = job, job.section("check_options")
        self._locate, self._read_sql, self._dialect, self._faults = locate, read_sql, dialect, faults
        self._skip_path = locate("skip") if self._options.is_on("skip") else None

    def declared(self) -> list[Check]:
        checks = [*self._contracts(), *self._bounds()]
        own_name = f"{self._job.text_of('topic')}_{self._job.text_of('item')}"
        checks += read_types(self._job, self._faults)
        checks += read_checks(self._job.section("checks"), own_name, self._dialect, self._faults)
        if not self._options.is_on("skip") or self._skip_path:
            return checks
        suggestion = "Remove it to run them, or add a <item>.skip.sql that says when to skip the job."
        place = self._options.keys["skip"].place
        self._faults.warn(Code.CHECKS_OFF, place, "'skip: true' turns this job's checks off", suggestion)
        return [replace(check, disabled=True) for check in checks]

    def skip(self, timezone: str) -> Skip | None:
        before, after = self._options.text_of("before"), self._options.text_of("after")
        query = self._contract_query(self._skip_path, "__skip") if self._skip_path else None
        if not (before or after or query):
            return None
        return Skip(timezone, before and before.zfill(8), after and after.zfill(8), query)

    def _contracts(self) -> Iterator[Check]:
        has_bound = any(key in self._options.keys for key in ("min_rows", "max_rows", "count_must_equal"))
        for phase, subject in _PHASES.items():
            if not self._options.is_on(phase):
                continue
            place, path = self._options.keys[phase].place, self._locate(phase)
            if path and (query := self._contract_query(path, "__action")):
                yield Check(Contract(query), phase, place, subject, declaration=f"{phase}: true, in {path}")
            elif not path and not has_bound and not self._options.is_on("skip"):
                suggestion = f"Add {self._job.text_of('item')}.{phase}.sql beside the job's SQL, or a bound."
                self._faults.error(Code.CONTRACT, place, f"'{phase}' is on, but there is nothing to check", suggestion)

    def _contract_query(self, path: str, verdict_column: str) -> Query | None:
        with self._faults.collecting():
            query = self._read_sql(path)
            for column in (verdict_column, "__message"):
                if query and not query.may_have(column):
                    message = f"this contract returns no {column} column"
                    self._faults.error(Code.CONTRACT, query.place, message, f"Select {verdict_column} and __message.")
            return query
        return None

    def _bounds(self) -> Iterator[Check]:
        low = high = None
        with self._faults.collecting():
            low, high = read_bounds(self._options, "min_rows", "max_rows", Code.JOB)
        other = self._options.text_of("count_must_equal")
        rules: dict[str, tuple[RowCount, Subject]] = {
            "min_rows": (RowCount(min=low), "rows"),
            "max_rows": (RowCount(max=high), "rows"),
            "count_must_equal": (RowCount(equals=Table.parse(other) if other else None), "target"),
        }
        flagged = [subject for phase, subject in _PHASES.items() if self._options.is_on(phase)]
        for key, (rule, default) in rules.items():
            if rule != RowCount():
                for subject, label in zip(flagged or [default], (key, f"{key}_post_run"), strict=False):
                    written = self._options.keys[key], self._options.fields[key]
                    yield Check(rule, label, written[0].place, subject, declaration=declaration(*written))


def duplicate_checks(query: Query, mode: str, is_dimension: bool, place: Place) -> Iterator[Check]:
    """Where only the database knows the columns, both checks exist and look for their column at run time."""
    if mode == "memory":
        return
    version = Name("__valid_to")
    candidates = (SOURCE, version, TIMESTAMP) if mode == "append" else (SOURCE, version)
    within = tuple(name for name in candidates if query.may_have(name.text))
    if mode == "update" and not is_dimension:
        yield Check(MergeKeys((KEY,), Duplicates(KEY, within)), "duplicate_key", place, "keys")
    elif query.may_have(KEY.text) and not is_dimension:  # a dimension checks the keys of its new rows
        yield Check(Duplicates(KEY, within), "duplicate_key", place, "target")
    if query.may_have("__identity"):
        yield Check(Duplicates(Name("__identity"), within), "duplicate_identity", place, "target")
