"""A silver job has no SQL. Its query is made from its parents, and from the options of their bronze jobs."""

from collections.abc import Callable

from ..capture.chain import HASH, KEY, OPERATION, TIMESTAMP, Columns
from ..capture.parents import Parent, parents_rows
from ..faults import Code, Faults, ProjectError, refusal
from ..model import Types
from ..names import Name, Table
from ..sql.query import sql_literal
from .declared_types import read_types
from .fabricks_refusals import reading_refusals
from .fabricks_runtime import Job
from .yaml_tree import Node


def _parent_tables(job: Job) -> list[Table]:
    if listed := job.listed_parents:
        return listed
    step = job.setting("options", "parent").text_of("parent") or "bronze"
    return [Table((Name(step), job.table.parts[-1]))]


class SilverReader:
    """`columns_of` gives those of a table that a job writes, and `expression` the SQL of an option."""

    def __init__(
        self,
        job_of: Callable[[Table], Job | None],
        columns_of: Callable[[Table], Columns | None],
        expression: Callable[[Node], str],
    ) -> None:
        self._job_of, self._columns_of, self._expression = job_of, columns_of, expression

    def rows(self, job: Job, deduplicates: bool) -> tuple[str, Columns]:
        tables = _parent_tables(job)
        if job.mode == "memory" and len(tables) > 1:
            message = "the mode 'memory' takes one parent"
            raise refusal(Code.JOB, job.node.place, message, "Use the mode 'combine'.")
        wanted = _wanted(job, deduplicates)
        is_labelled = len(tables) > 1 or job.mode == "combine"
        parents = [self._parent(job, table, wanted, is_labelled) for table in tables]
        condition = job.options.get("filter_where")
        return parents_rows(parents, wanted, self._expression(condition) if condition else "")

    def _parent(self, job: Job, table: Table, wanted: list[str], is_labelled: bool) -> Parent:
        other, label = self._job_of(table), sql_literal(table.plain) if is_labelled else None
        bronze = other if other and other.layer == "bronze" else None
        options = bronze.options if bronze else Node.empty()
        operation, source = options.text_of("operation"), options.text_of("source")
        columns = (other and other.listed_columns) or job.listed_columns
        if columns:  # a delete or a time must not be lost for being left out of the list
            calculated = options.section("calculated_columns").keys
            needed = [TIMESTAMP, *([] if operation else [OPERATION])]
            columns = columns.with_added(name for name in needed if name in wanted and name not in calculated)
        columns = columns or self._columns_of(table) or Columns((), is_open=True)
        # A view reads the table as it is, and `append` has stored its rows prepared.
        is_prepared = bronze and bronze.mode != "append" and job.mode not in ("memory", "combine")
        if bronze and is_prepared and (refusals := list(reading_refusals(bronze))):
            raise ProjectError(refusals)
        steps = options if is_prepared else Node.empty()
        condition = steps.get("filter_where")
        return Parent(
            table,
            columns,
            cleaned=_text_columns(bronze) if bronze and is_prepared else (),
            filter=self._expression(condition) if condition else "",
            calculated=tuple(
                (Name(k.text), self._expression(v)) for k, v in steps.section("calculated_columns").entries()
            ),
            keys=tuple(map(Name, options.texts("keys"))),
            operation=sql_literal(operation or "upsert"),
            source=sql_literal(source) if source else None,
            label=label,
        )


def _wanted(job: Job, deduplicates: bool) -> list[str]:
    """The columns of ours that the job needs its parents' rows to have."""
    if job.mode == "combine":
        return []
    if job.mode == "memory" and job.kind == "nocdc":
        return [KEY, HASH, OPERATION, TIMESTAMP] if deduplicates else []
    return [KEY, HASH, OPERATION, TIMESTAMP]


def _text_columns(bronze: Job) -> tuple[Name, ...]:
    """Cleaning needs to know which columns hold text."""
    levels = (bronze.node.section("parser_options"), bronze.setting("options", "clean"))
    if not next((level.is_on("clean") for level in levels if level.get("clean")), True):
        return ()
    declared = (check.rule for check in read_types(bronze.node, Faults()) if isinstance(check.rule, Types))
    typed = (pair for rule in declared for pair in zip(rule.columns, rule.types, strict=True))
    return tuple(name for name, type_ in typed if type_.kind == "text" and not name.text.startswith("__"))
