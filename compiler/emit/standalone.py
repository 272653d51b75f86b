"""A node's query for a fresh session, where no run has built anything: a pipeline's rows become CTEs."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from sqlglot import exp

from ..capture import OTHER_COLUMNS
from ..dialect.text import as_written, indent, paragraph
from ..faults import Code, refusal
from ..lower.forms import AnyTypeList, CheckQuery, InList, Misfits, RowsWhere
from ..lower.values import Moment, Values
from ..model import Dataset, reads_times
from ..params import Param, marker
from ..plan.nodes import BuildNode, Node
from ..plan.order import strong_components
from ..sql.query import Query
from .checks import CheckSql
from .spelling import Spelling

_STARTS_WITH_SELECT = re.compile(r"SELECT\b")

Built = tuple[Dataset, ...]
# Another query than a check's own. It may return any column, so it gets the project's time zone.
Asking = Callable[[CheckSql], str]


class Standalone:
    def __init__(self, spelling: Spelling) -> None:
        self._spelling, self._relations = spelling, spelling.outside_run
        self._built_from: dict[Dataset, list[Dataset]] = {}
        self._rows: dict[Dataset, str] = {}
        self._built = cache(self._find_built)
        self._needs_zone: dict[Query, bool] = {}
        self._head = cache(lambda built: self._relations.with_ctes(self._ctes(built), "") if built else "")

    def of_check(self, check: CheckQuery, most_ctes: int | None = None, asking: Asking | None = None) -> str | None:
        """None if it needs more than `most_ctes`. Along a chain, all the checks' queries would grow with its square."""
        with self._spelling.params.outside_run():
            return self._of_check(check, most_ctes, asking)

    def _of_check(self, check: CheckQuery, most_ctes: int | None, asking: Asking | None) -> str | None:
        node = check.node
        read = [d for query, checked in node.queries() for d in self._spelling.staging.read_by(query, checked)]
        own_rows_unread = node.check.subject == "target" and node.dataset not in read
        built = self._built(tuple(d for d in node.staged if not (own_rows_unread and d is node.dataset)), most_ctes)
        if built is None:
            return None
        sql = CheckSql(check, self._spelling, self._relations)
        opening = [
            *map(paragraph, _unseen(check, built)),
            self._fitted(self._spelling.q.preamble(sql, self._head(built))),
        ]
        return self._whole(
            asking(sql) if asking else sql.query, node, built, bool(asking) or _reads_times(check), opening
        )

    def of_build(self, node: BuildNode, most_ctes: int | None = None) -> str | None:
        built = self._built(node.staged, most_ctes)
        with self._spelling.params.outside_run():
            return None if built is None else self._whole(self._rows_of(node.dataset), node, built, False, [])

    def _whole(self, query: str, node: Node, built: Built, reads_times: bool, opening: list[str]) -> str:
        if not built or _STARTS_WITH_SELECT.match(query) or self._spelling.dialect.flat_ctes:
            query = self._head(built) + query
        else:
            query = self._relations.after_ctes(self._ctes(built), f"\n  {indent(query, 2)}")
        users = [*(query for query, _ in node.queries()), *(d.query for d in (*node.staged, *built) if d.query)]
        for param in self._spelling.params.without_value(users):
            users += [param.default] if isinstance(param.default, Query) else []
            opening = [paragraph(_lacking(param)), *opening]
        query = self._spelling.q.with_settings(query, users)
        has_session_zone = "local_clock" not in self._spelling.dialect.cannot
        needs_zone = reads_times or (has_session_zone and any(map(self._depends_on_zone, users)))
        whole = self._spelling.q.standalone(query, needs_zone)
        return "\n".join([*filter(None, opening), self._fitted(whole)]) + ";"

    def _ctes(self, built: Built) -> Iterator[tuple[Dataset, str]]:
        return ((dataset, self._rows_of(dataset)) for dataset in built)

    def _fitted(self, sql: str) -> str:
        return as_written(self._spelling.dialect.layout.fit(sql)).strip()

    def _find_built(self, staged: Built, most: int | None) -> Built | None:
        """The datasets that a run would have built by then, each after those that it reads."""
        found = {dataset: None for dataset in staged if dataset.storage in ("table", "view")}
        pending = list(found)
        while pending:
            if most is not None and len(found) > most:
                return None
            pending += (new := [parent for parent in self._parents(pending.pop()) if parent not in found])
            found.update(dict.fromkeys(new))
        translated = self._spelling.user_sql.translated
        for job in (d for d in found if d.job and d.query and OTHER_COLUMNS in translated(d.query).text):
            if most is None:
                message = f"only a run can tell the columns of {job.job}, so its rows have no query of their own"
                raise refusal(Code.UNSUPPORTED, job.place, message, "List them in the job's 'columns'.")
            return None
        groups = strong_components(found, self._parents) if len(found) > 1 else [list(found)]
        return tuple(dataset for group in groups for dataset in group)

    def _parents(self, dataset: Dataset) -> list[Dataset]:
        if dataset not in self._built_from:
            staging = self._spelling.staging
            read = staging.with_inlined(staging.read_by(dataset.query))
            self._built_from[dataset] = [parent for parent in read if parent.storage in ("table", "view")]
        return self._built_from[dataset]

    def _rows_of(self, dataset: Dataset) -> str:
        if dataset not in self._rows:
            assert dataset.query
            self._rows[dataset] = self._relations.query(dataset.query)
        return self._rows[dataset]

    def _depends_on_zone(self, query: Query) -> bool:
        if query not in self._needs_zone:
            calls = (call for call in query.find_all(exp.Func) if not isinstance(call, exp.Connector))
            names_a_day = any(re.match(r"\d{4}-", text) for text in query.strings)
            self._needs_zone[query] = self._spelling.timezone != "UTC" or names_a_day or any(True for _ in calls)
        return self._needs_zone[query]


def _lacking(param: Param) -> str:
    if param.default is None:
        return f"Put the value of the parameter {param.name} in place of {marker(param.name)}."
    return f"This has the default of the parameter {param.name}. A run may have had another value."


def _reads_times(check: CheckQuery) -> bool:
    predicate = check.measure.predicate if isinstance(check.measure, RowsWhere) else None
    if isinstance(predicate, AnyTypeList):
        return any(Values((text,)).moments for text in predicate.values.texts)
    return (
        isinstance(predicate.constants[0], Moment)
        if isinstance(predicate, InList)
        else reads_times(check.node.check.rule)
    )


def _unseen(check: CheckQuery, built: Built) -> Iterator[str]:
    """Where the query cannot see what a run saw."""
    subject = check.node.check.subject
    if subject == "target":
        yield "This reads the table as it stands. A run also sees the rows of a write that it then rolls back."
    if subject == "keys":
        yield "This reads the new keys as the query gives them. A run reads them in the target's types."
    if built and isinstance(check.measure, Misfits) and any(type_.parameters for type_ in check.measure.types):
        yield "A run also compares lengths and precisions, which some engines tell only of a table."
    for dataset in built:
        if dataset.mark:
            yield f"This reads all the rows of {dataset.mark.source}. A run reads only those past its watermark."
        if dataset.quarantine and not (dataset is check.node.dataset and check.node.check.quarantines):
            yield f"This also reads the rows of {dataset.name} that a run sets aside in {dataset.quarantine.target}."
    for dataset in (dataset for dataset in built if any(write.newer_by for write in dataset.writes)):
        yield f"This reads all the rows of {dataset.name}. A run reads only those that are newer than the target's."
