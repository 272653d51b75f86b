"""A `Plan` in, ordered statements out. A script's file is their concatenation; the runner executes the same ones."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from ..faults import Code, Faults
from ..model import Dataset, File
from ..plan.nodes import CheckNode, Node, Plan, Staging, WriteNode
from .dialect import Dialect
from .fragments import Fragments, restore_user_newlines
from .header import folders, header
from .steps import Step, arrange
from .templates import Macros


@dataclass(frozen=True, slots=True)
class Statement:
    sql: str  # without its `;`
    nodes: tuple[str, ...]  # whose error it is, if it fails
    is_report: bool = False


@dataclass(frozen=True)
class Script:
    plan: Plan
    header: str
    statements: tuple[Statement, ...]
    folders: tuple[str, ...]

    @property
    def text(self) -> str:
        """A blank line sets off each statement that opens with a comment."""
        spaced = (("\n" if s.sql.startswith("--") else "") + s.sql + ";\n" for s in self.statements)
        return f"{self.header}\n{''.join(spaced)}"


class Emitter:
    def __init__(self, dialect: Dialect, staging: Staging) -> None:
        self._dialect = dialect
        self._fragments = Fragments(dialect, staging)
        self._macros = Macros(dialect.name, {**self._fragments.for_templates(), "statement": self._statement})
        self._collected: list[Statement] = []
        # Most steps are the same in both scripts.
        self._rendered: dict[Step, list[Statement]] = {}

    def find_faults(self, plan: Plan, faults: Faults) -> None:
        """What this dialect cannot do of the plan."""
        datasets: dict[Dataset, None] = {}
        for node in plan.nodes:
            datasets.update(dict.fromkeys((*node.staged, node.dataset)))
            if isinstance(node, WriteNode) and isinstance(node.write.target, File):
                self._need_files(node, node.name, faults)
        queries = [query for node in plan.nodes for query, _ in node.queries()]
        for query in [*queries, *(d.query for d in datasets if d.query and d.storage == "inline")]:
            with faults.collecting():
                self._fragments.translated(query)
        for dataset in datasets:
            if isinstance(dataset.rows, File):
                self._need_files(dataset, dataset.source, faults)

    def _need_files(self, user: Node | Dataset, entity: str | None, faults: Faults) -> None:
        if not self._dialect.files:
            remedy = f"Map it to a table in sqlassay.yml: tables: {{ {entity}: <table> }}"
            message = f"a {self._dialect.name} script cannot use local files"
            faults.error(Code.UNSUPPORTED, user.place, message, remedy if entity else "Check a table instead.")

    def script(self, plan: Plan) -> Script:
        if plan.script == "test" and not plan.has_checks:
            statements = self._render("refuse", "there is no check to run")
        else:
            statements = [*self._render("begin", plan), *self._steps(arrange(plan)), *self._render("report", plan)]
        return Script(plan, header(plan, self._dialect), tuple(statements), tuple(folders(plan)))

    def _steps(self, steps: Iterable[Step]) -> Iterator[Statement]:
        for step in steps:
            if step not in self._rendered:
                self._rendered[step] = self._render(step.kind, step)
            yield from self._rendered[step]

    def _render(self, macro: str, argument: object) -> list[Statement]:
        self._collected = []
        getattr(self._macros, macro)(argument)
        return self._collected

    def _statement(self, *nodes: Node, caller: Callable[[], str], is_report: bool = False) -> str:
        """Templates mark each statement with `{% call statement(node, ...) %}`."""
        sql = restore_user_newlines(caller().strip())
        names = (node.within if isinstance(node, CheckNode) and node.unlisted else node.name for node in nodes)
        self._collected.append(Statement(sql, tuple(filter(None, names)), is_report))
        return ""
