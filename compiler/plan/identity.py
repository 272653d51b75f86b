"""What a node is, apart from its name. History follows a check by this through a renaming or a new threshold."""

from functools import lru_cache

from ..model import Check, Dataset
from ..plain import digest, fields_of, plain
from ..sql.query import Query
from .nodes import CheckNode, Node, WriteNode

# These judge a figure and do not change it. A range's bounds, by contrast, decide which rows are counted.
_JUDGING = {
    "row_count": ("min", "max", "tolerance"),
    "freshness": ("max_age",),
    "metric": ("min", "max", "max_change"),
    "anomaly": ("sensitivity",),
}


def identity(node: Node) -> str:
    if isinstance(node, CheckNode):
        known = _identities(node.dataset).get(id(node.check))
        return known or digest(_measured(node.check, node.dataset))
    return digest([node.kind, plain(node.write.target) if isinstance(node, WriteNode) else node.dataset.name])


@lru_cache(maxsize=64)
def _identities(dataset: Dataset) -> dict[int, str]:
    """Of checks that measure the same, each after the first is told apart by its name and thresholds."""
    found: dict[str, Check] = {}
    for check in dataset.checks:
        key = digest(_measured(check, dataset))
        while key in found:
            key = digest([key, check.label, str(check.warn_above), str(check.fail_above)])
        found[key] = check
    return {id(check): key for key, check in found.items()}


def _measured(check: Check, dataset: Dataset) -> object:
    rule = check.rule
    options = fields_of(rule)
    judging = {key: options.pop(key, None) for key in _JUDGING.get(rule.type, ())}
    if rule.type == "row_count":  # too few rows and too many are two checks
        options["bounds"] = [key for key in ("min", "max") if judging[key] is not None]
    parts = {**options, "type": rule.type, "owner": dataset.name, "subject": check.subject, "where": check.where}
    parts["derive"] = [(derived.name, derived.query.text.split()) for derived in check.derived]
    return plain({key: value.text.split() if isinstance(value, Query) else value for key, value in parts.items()})
