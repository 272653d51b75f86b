"""Where each owner stands in the page's graph. Every step is linear in the nodes and their edges."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ..plan.order import strong_components
from ..report import NodeResult
from .report import WORST_FIRST

_MIN_COLUMNS = 4
_ROWS_PER_COLUMN = 3  # a box is about that much wider than it is high


@dataclass(eq=False)
class Box:
    """A pipeline, job or table, with its build, checks and writes."""

    name: str
    worst: int = len(WORST_FIRST)
    column: int = 0
    row: int = 0
    parents: dict["Box", bool] = field(default_factory=dict)  # true where rows flow, false where only a check reads
    neighbours: list["Box"] = field(default_factory=list)


def lay_out(nodes: Sequence[NodeResult]) -> list[Box]:
    """Rows flow from left to right. Boxes that are joined form a block, and the worst blocks come first."""
    boxes = _boxes(nodes)
    blocks = defaultdict(list)
    for block in _blocks(boxes):
        blocks[min(box.worst for box in block)].append(block)
    columns = max(_MIN_COLUMNS, math.isqrt(len(boxes) // _ROWS_PER_COLUMN))
    left = top = bottom = 0
    for block in (block for worst in sorted(blocks) for block in blocks[worst]):
        width, height = _stack(block)
        if left and left + width > columns:
            left, top = 0, bottom
        for box in block:
            box.column, box.row = box.column + left, box.row + top
        left, bottom = left + width, max(bottom, top + height)
    return boxes


def _boxes(nodes: Sequence[NodeResult]) -> list[Box]:
    boxes = {owner: Box(owner) for owner in dict.fromkeys(node.owner for node in nodes)}
    box_of = {node.name: boxes[node.owner] for node in nodes}
    built = {node.owner for node in nodes if node.kind == "build"}
    earlier: dict[Box, list[Box]] = {box: [] for box in boxes.values()}

    def join(parent: Box, box: Box, flows: bool) -> None:
        if parent is not box:
            box.parents[parent] = box.parents.get(parent, False) or flows
            box.neighbours.append(parent)
            parent.neighbours.append(box)
            # The checks of two pipelines may read each other, so they cannot decide the order.
            earlier[box] += [parent] if flows or box.name not in built else []

    for node in nodes:
        box, tables = boxes[node.owner], [boxes[name] for name in node.tables if name in boxes]
        box.worst = min(box.worst, WORST_FIRST.index(node.status))
        if node.kind == "write":  # it waits for every gate upstream of it, which the builds' edges already show
            for table in tables:
                join(box, table, True)
        else:
            for parent in (*(box_of.get(name, box) for name in node.depends_on), *tables):
                join(parent, box, node.kind == "build")
    for group in map(set, strong_components(earlier, earlier.__getitem__)):
        column = max((parent.column + 1 for box in group for parent in earlier[box] if parent not in group), default=0)
        for box in group:
            box.column = column
    return list(boxes.values())


def _blocks(boxes: list[Box]) -> Iterator[list[Box]]:
    """Depth first, so that boxes which are joined end up near each other."""
    seen = set()
    for first in boxes:
        block, pending = [], [first]
        while pending:
            if (box := pending.pop()) not in seen:
                seen.add(box)
                block.append(box)
                pending += reversed(box.neighbours)
        if block:
            yield block


def _stack(block: list[Box]) -> tuple[int, int]:
    """Give each box a row, level with its highest parent if there is room. Returns the block's width and height."""
    columns = defaultdict(list)
    for box in block:
        columns[box.column].append(box)
    width = max(columns) + 1
    for column in range(width):
        row = -1
        for box in columns[column]:
            level = min((parent.row for parent in box.parents if parent.column < column), default=0)
            box.row = row = max(row + 1, level)
    return width, max(box.row for box in block) + 1
