"""What a plan asks of its dialect, and the faults where the dialect's `cannot` lists it.

The names are `history`, `timezone` (one other than UTC), `build`, `skip`, `write`, each write strategy,
`rehearsal` (a write in `test.sql`), `post_run` (a check on a written table) and each check type.
"""

from collections.abc import Iterator

from ..faults import Code, Fault
from ..model import File, reads_times
from ..plan.nodes import BuildNode, CheckNode, Node, Plan, WriteNode
from .dialect import Dialect

_REMEDY = "Leave it out with --exclude, or compile for another dialect."


def refusals(plan: Plan, dialect: Dialect) -> Iterator[Fault]:
    for node in plan.nodes if dialect.cannot else ():
        if reason := next(filter(None, map(dialect.cannot.get, _asked(node, plan))), None):
            yield Fault(
                Code.UNSUPPORTED, f"a {dialect.name} script cannot run '{node.name}': {reason}", _REMEDY, node.place
            )
    if plan.history and (reason := dialect.cannot.get("history")):
        message = f"a {dialect.name} script cannot keep a history: {reason}"
        yield Fault(Code.UNSUPPORTED, message, "Remove 'history'.", plan.history.place)
    if not dialect.files:
        yield from _file_refusals(plan, f"a {dialect.name} script cannot use local files")


def _asked(node: Node, plan: Plan) -> Iterator[str]:
    if isinstance(node, BuildNode):
        yield "build"
        yield from ["skip"] if node.dataset.skip else []
    elif isinstance(node, WriteNode):
        yield from ("write", node.write.strategy)
        yield from ["rehearsal"] if plan.script == "test" else []
    elif isinstance(node, CheckNode) and not node.check.disabled:
        yield node.check.rule.type
        yield from ["post_run"] if node.check.subject == "target" else []
        yield from ["timezone"] if plan.timezone != "UTC" and reads_times(node.check.rule) else []


def _file_refusals(plan: Plan, message: str) -> Iterator[Fault]:
    for node in plan.nodes:
        uses = [(d.place, d.source) for d in (*node.staged, node.dataset) if isinstance(d.rows, File)]
        if isinstance(node, WriteNode) and isinstance(node.write.target, File):
            uses.append((node.place, node.name))
        if isinstance(node, CheckNode) and isinstance(node.check.compared_with, File):
            uses.append((node.place, None))
        for place, entity in uses:
            remedy = f"Map it to a table in sqlassay.yml: tables: {{ {entity}: <table> }}"
            yield Fault(Code.UNSUPPORTED, message, remedy if entity else "Check a table instead.", place)
