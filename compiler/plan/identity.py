"""What a node is, apart from its name. History follows a check by this through a renaming or a new threshold."""

import re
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
# Not sqlglot's tokens, since a new release of that must not start a baseline anew.
_WORD = re.compile(r"""--[^\n]*|/\*.*?\*/|(?P<quoted>'[^']*'|"[^"]*"|`[^`]*`)|(?P<bare>\w+|\S)""", re.DOTALL)


def identity(node: Node) -> str:
    if isinstance(node, CheckNode):
        known = _identities(node.dataset).get(id(node.check))
        return known or digest(_measured(node.check, node.dataset))
    return digest([node.kind, plain(node.write.target) if isinstance(node, WriteNode) else node.dataset.name])


@lru_cache(maxsize=64)
def _identities(dataset: Dataset) -> dict[int, str]:
    """Of checks that measure the same, each after the first is told apart by its name and thresholds.

    One with a baseline counts as the first, so that a new check beside it cannot take that away.
    """
    found: dict[str, Check] = {}
    for check in sorted(dataset.checks, key=lambda check: not getattr(check.rule, "max_change", None)):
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
    parts = {**options, "type": rule.type, "subject": check.subject, "where": check.where}
    parts["owner"] = dataset.name.lower()
    parts["derive"] = [(derived.name.text.lower(), _words(derived.query)) for derived in check.derived]
    return plain({key: _words(value) if isinstance(value, Query) else value for key, value in parts.items()})


def _words(query: Query) -> list[str]:
    """The same whatever the layout, the comments and the letter case, so that a formatter keeps the baseline."""
    return [found["quoted"] or found["bare"].lower() for found in _WORD.finditer(query.text) if found.lastgroup]
