"""The steps of a job whose write takes the changes that its new rows make, in place of those rows."""

import re
from collections.abc import Iterable
from dataclasses import replace

from ..capture.options import Capture
from ..model import ColumnRule
from ..plan.nodes import BuildNode, WriteNode
from .forms import CheckQuery, Orphans, RowsWhere
from .steps import Stage, is_read_early

_MAY_NOT_BE_STORED = re.compile(r"(?i)\b__(operation|timestamp)\b")


def changes_stage(node: BuildNode, write: WriteNode) -> Stage:
    """The job's own build has made the cut, and may have seen to a missing target, as its changes then have."""
    uncut = replace(write, dataset=node.dataset, write=replace(write.write, newer_by=None))
    return Stage(node, uncut, has_target=node.dataset is not write.dataset.changes or is_read_early(write.dataset))


def as_published(node: WriteNode) -> WriteNode:
    """To a dialect's write, the changes are the job's rows."""
    if not node.changes:
        return node
    return replace(node, dataset=replace(node.changes.dataset, skip=node.dataset.skip), made_from=node.dataset)


def restated(checks: Iterable[CheckQuery], write: WriteNode) -> list[CheckQuery]:
    """The gates that must hold again of the changes. They cannot simply be run again, which would read the new rows."""
    if not write.changes:
        return list(checks)
    return [replace(c, node=replace(c.node, unlisted=True)) for c in checks if holds_of_changes(c, write)]


def holds_of_changes(check: CheckQuery, write: WriteNode) -> bool:
    """Whether a check on the new rows means the same on what is written, where old rows may stand beside new ones."""
    if not (capture := write.changes and (write.batch.capture or Capture())):
        return True
    rule = check.node.check.rule
    columns = rule.columns if isinstance(rule, ColumnRule) else ()
    texts = [*(column.text for column in columns), *(query.text for query, _ in check.node.queries())]
    if (capture.is_dimension or capture.latest) and any(map(_MAY_NOT_BE_STORED.search, texts)):
        return False
    are_the_same_rows = not capture.is_dimension and write.write.strategy != "merge"
    return are_the_same_rows or isinstance(check.measure, RowsWhere | Orphans)
