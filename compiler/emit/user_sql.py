"""Users' SQL as a script holds it: in the target's dialect, and reading this run's rows."""

from collections.abc import Callable, Mapping

from ..dialect import Dialect
from ..dialect.text import scratch, scratch_name, verbatim
from ..model import Dataset
from ..names import Table
from ..plan.nodes import Staging
from ..sql.nesting import renamed_ctes
from ..sql.query import Query
from ..sql.text import Edit, apply_edits
from .params import Params
from .quirks.comment_lines import refuse_false_comment_lines
from .quirks.respelling import flattened, respelled
from .quirks.wide_characters import without_wide_characters


class UserSql:
    def __init__(self, dialect: Dialect, staging: Staging, params: Params | None = None) -> None:
        self._dialect, self._staging, self._params = dialect, staging, params
        self._translated: dict[Query, Query] = {}
        self._stand_ins: dict[tuple[str, ...], str] = {}

    def translated(self, query: Query) -> Query:
        if query not in self._translated:
            translated, calls = query, list(self._params.calls(query)) if self._params else []
            if query.dialect != self._dialect.sqlglot:
                from ..translate import translate  # many runs never need it, and it is slow to load
                from ..translate.kinds import with_kind

                for call, param in calls:
                    with_kind(call, param.type.kind)
                translated = translate(query, self._dialect.sqlglot)
            if self._dialect.drops_comment_lines:
                refuse_false_comment_lines(translated)
            if self._dialect.wide_escape:
                translated = without_wide_characters(translated, self._dialect.wide_escape)
            self._translated[query] = respelled(translated, self._dialect)
        return self._translated[query]

    def standing_in(self, relations: Mapping[Table, str], caller: Callable[[], str]) -> str:
        """Inside `{% call standing_in({table: relation}) %}`, user SQL reads the relation in place of the table."""
        outer = self._stand_ins
        self._stand_ins = outer | {self._dialect.table_key(table): relation for table, relation in relations.items()}
        try:
            return caller()
        finally:
            self._stand_ins = outer

    def stand_in_for(self, table: Table) -> str | None:
        return self._stand_ins.get(self._dialect.table_key(table)) if self._stand_ins else None

    def inlined(self, query: Query, checked: Dataset | None) -> list[Dataset]:
        datasets = self._staging.with_inlined(self._staging.read_by(query, checked))
        return [d for d in datasets if d.storage in ("inline", "existing")]

    def _resolve(self, table: Table, checked: Dataset | None) -> Dataset | None:
        """Like `Staging.resolve`, but a checked table's own name counts too."""
        staged = self._staging.resolve(table, checked)
        if staged or not checked or not isinstance(checked.rows, Table):
            return staged
        return checked if self._dialect.table_key(table) == self._dialect.table_key(checked.rows) else None

    def reads(self, query: Query, checked: Dataset) -> bool:
        return any(self._resolve(reference.table, checked) is checked for reference in query.references)

    def own_filter(self, query: Query, checked: Dataset) -> str | None:
        """The condition of a query that only filters the checked rows, so that it can share their scan."""
        query = self.translated(query)
        return verbatim(query.plain_filter) if query.plain_filter and self.reads(query, checked) else None

    def render(
        self,
        query: Query,
        checked: Dataset | None,
        stand_in: str | None = None,
        relation_of: Callable[[Dataset], str] = scratch,
    ) -> str:
        """The query as written or translated, with staged rows under the names that `relation_of` gives.

        `stand_in` is a relation to read in place of the checked dataset's.
        """
        query = self.translated(query)
        edits: list[Edit] = list(self._params.edits(query)) if self._params else []
        if self._dialect.flat_ctes:
            identity = f"{query.text} {checked and checked.name} {stand_in}"
            edits += renamed_ctes(query, lambda name, number: scratch_name(name, f"{identity} {number}"))
        ctes = {edit.start for edit in edits}  # one that reads itself may look like a table
        for reference in (reference for reference in query.references if reference.start not in ctes):
            resolve = self._resolve if stand_in else self._staging.resolve
            dataset = resolve(reference.table, checked)
            if dataset:
                relation: str | None = stand_in if stand_in and dataset is checked else relation_of(dataset)
            else:
                relation = self.stand_in_for(reference.table)
            if relation:
                own_name = self._dialect.quote(reference.table.parts[-1])
                needs_alias = reference.needs_alias or (relation.startswith("(") and not reference.has_alias)
                aliased = f"{relation} AS {own_name}" if needs_alias else relation
                edits.append(Edit(reference.start, reference.end, own_name if reference.in_column else aliased))
            elif self._dialect.parts_of(reference.table)[-1].text != reference.table.parts[-1].text:
                edits.append(Edit(reference.start, reference.end, flattened(reference, query, self._dialect)))
        text = apply_edits(query.text, edits).strip()
        return verbatim(text if query.is_condition else "\n" + text)
