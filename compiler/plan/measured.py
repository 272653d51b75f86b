"""What a check that measures needs of its project: which figures it must hide, and where its earlier values are."""

from dataclasses import replace

from sqlglot import exp

from ..measure_rules import Anomaly, Matches, Metric
from ..model import Project
from ..names import ROW_ALIAS
from ..sql.aggregates import valued_parts
from ..sql.exposure import EVERY_COLUMN, among
from ..sql.query import Query
from .nodes import CheckNode, Past, Plan

# The columns of a plain query that hold an aggregate's value, or what is made from it.
FIGURES = ("measured", "baseline", "expected_min", "expected_max")


def with_measures(node: CheckNode, project: Project) -> CheckNode:
    """A column of the check's query that is made from a redacted one is redacted too."""
    rule = node.check.rule
    if isinstance(rule, Matches):
        pairs = zip(rule.keys, rule.to_keys, strict=True)
        hidden = {own.text.lower() for own, other in pairs if among(node.redact, [other.text])}
        return replace(node, redact=node.redact | hidden)
    if not isinstance(rule, Metric | Anomaly):
        return node
    past = Past(project.history, project.name or "", project.environment or "") if project.history else None
    hidden = set(FIGURES) if _reads_redacted(rule.aggregate, node) else set()
    return replace(node, past=past, redact=node.redact | hidden)


def shows_value(aggregate: Query, node: CheckNode) -> bool:
    """A count of rows is no value of a row: every check reports one."""
    return not valued_parts(aggregate) or (node.samples and not _reads_redacted(aggregate, node))


def _reads_redacted(aggregate: Query, node: CheckNode) -> bool:
    for part in valued_parts(aggregate) if node.redact else ():
        if not isinstance(part, exp.Column) or EVERY_COLUMN in node.redact:
            return True
        names = [name.name.lower() for name in part.parts]
        is_whole_row = names[-1] in (ROW_ALIAS, node.dataset.name.lower().rpartition(".")[2])
        if is_whole_row or among(node.redact, names):
            return True
    return False


def with_acceptance(plan: Plan) -> Plan:
    """Tells the checks of `plan.accepted` so."""
    if not plan.accepted:
        return plan
    nodes = (
        replace(node, past=replace(node.past, is_accepted=True))
        if isinstance(node, CheckNode) and node.past and node.name in plan.accepted
        else node
        for node in plan.nodes
    )
    return replace(plan, nodes=tuple(nodes))
