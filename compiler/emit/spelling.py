"""One dialect's macros, joined to the Python that composes them."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from importlib import import_module
from typing import Any, cast

from ..dialect import Dialect
from ..dialect.macros import Macros, text_functions
from ..dialect.text import indent, unused_tag
from ..lower.forms import CheckQuery, Sample
from ..lower.loads import FromState
from ..lower.steps import Publish
from ..lower.values import ISO_REGEX, NUMBER_REGEX
from ..model import Dataset
from ..plan.identity import identity
from ..plan.nodes import Staging, WriteNode
from . import history
from .checks import CheckSql
from .contracts import Contracts
from .interface import Interface
from .loads import LoadSql
from .params import Params
from .predicates import Predicates
from .relations import Relations
from .tallies import Tallies
from .user_sql import UserSql


class Spelling:
    def __init__(self, dialect: Dialect, staging: Staging, timezone: str, statement: Callable[..., str]) -> None:
        self.dialect, self.staging, self.timezone = dialect, staging, timezone
        self.project_sql: list[str] = []  # the statements between a script's machinery and its report
        self.params = Params(self)
        self.user_sql = UserSql(dialect, staging, self.params)
        functions = text_functions(dialect, timezone) | {"statement": statement}
        self.literal: Callable[[str], str] = functions["literal"]
        self.rows_in_words, self.counted_message = cache(self._rows_in_words), cache(self._counted_message)
        self.loads = LoadSql(self)
        self.q = cast(Interface, Macros(dialect, functions | self._script_functions() | self._quirks()))
        self.ago = cache(lambda milliseconds: self.q.ago(milliseconds))
        self.predicates = Predicates(dialect, self.q)
        self.in_run = Relations(dialect, self.q, self.user_sql, self.predicates, in_run=True)
        self.outside_run = Relations(dialect, self.q, self.user_sql, self.predicates, in_run=False)
        self.contracts = Contracts(dialect, self.q, self.in_run)

    def _script_functions(self) -> dict[str, Any]:
        """What templates call, beside `text_functions`."""
        return {
            "spell": self.check,
            "rows_of": self._rows_of,
            "shape_of": lambda dataset: self.in_run.query(dataset.shape or dataset.query),
            "skip_reason": lambda node: self.contracts.skip_reason(node),
            "identity": identity,
            **history.template_functions(self.dialect.quote),
            **Tallies(self).template_functions(),
            "recheck": self._recheck,
            **self.loads.template_functions(),
            "stored": lambda rows: self.in_run.stored(rows),
            "standing_in": self.user_sql.standing_in,
            "rows_in_words": self.rows_in_words,
            "counted_message": self.counted_message,
            "strict_grade": lambda failures: f"CASE WHEN {failures} > 0 THEN 'fail' ELSE 'pass' END",
            "unused_tag": lambda tag: unused_tag(tag, "\n".join(self.project_sql)),
            "SAMPLE": Sample,
            "NUMBER_REGEX": NUMBER_REGEX,
            "ISO_REGEX": ISO_REGEX,
        }

    def _quirks(self) -> dict[str, Any]:
        modules = (import_module(f"{__package__}.quirks.{name}") for name in self.dialect.quirks)
        return {name: function for module in modules for name, function in module.template_functions(self).items()}

    @cached_property
    def count(self) -> str:
        return self.q.count()

    @cached_property
    def every_column(self) -> str:
        return self.q.every_column()

    def check(
        self, check: CheckQuery, relation: str | None = None, write: WriteNode | None = None, stands_in: bool = False
    ) -> CheckSql:
        return CheckSql(check, self, self.in_run, relation, write, stands_in)

    def _rows_of(self, dataset: Dataset) -> str:
        """The query that builds a dataset."""
        if isinstance(dataset, FromState):
            return self.loads.rows_of(dataset)
        assert dataset.query
        return self.in_run.query(dataset.query)

    def _recheck(self, step: Publish, relation: str, only: Sequence[CheckQuery] = ()) -> str:
        """A query for the first of `step.rechecks` (or of `only` these) that fails on `relation`, or NULL."""
        cases = []
        for check in (self.check(check, relation, stands_in=True) for check in only or step.rechecks):
            if check.is_counted and check.is_strict:
                rows = f"SELECT 1 FROM ({indent(check.query, 2)}) AS found"
                cases.append(f"WHEN EXISTS ({indent(rows, 2)}) THEN {self.literal(check.name)}")
                continue
            found = (
                f"SELECT {check.grade()} AS status FROM ({check.counter}) AS counted"
                if check.is_counted
                else check.verdict
            )
            is_clear = f"SELECT 1 FROM (\n  {indent(found, 2)}\n) AS graded WHERE status IN ('pass', 'warn')"
            cases.append(f"WHEN NOT EXISTS ({indent(is_clear, 2)}) THEN {self.literal(check.name)}")
        return "SELECT CASE\n  " + "\n  ".join(cases) + "\nEND"

    def _rows_in_words(self, count: str) -> str:
        return self.q.concat([count, f"CASE {count} WHEN 1 THEN ' row' ELSE ' rows' END"])

    def _counted_message(self, failures: str, one: str, many: str) -> str:
        words = self.q.concat([failures, "' '", f"CASE {failures} WHEN 1 THEN {one} ELSE {many} END"])
        return f"CASE WHEN {failures} > 0 THEN {words} END"
