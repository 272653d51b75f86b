"""The plan's graph as a Mermaid flowchart."""

import re
from collections.abc import Sequence

from ..plan.nodes import NodeInfo
from ..wording import printable

_SHAPES = {"build": '["{}"]', "check": '{{{{"{}"}}}}', "write": '[("{}")]'}
# Mermaid reads a label as Markdown, HTML and more, so all but the plainest characters go as entities.
_LIVE = re.compile(r"[^\w. ]|(?<![^\W_])_|_(?![^\W_])|(?<=\d)\.(?= |$)|(?<=www)\.|^ ")


def render_mermaid(nodes: Sequence[NodeInfo]) -> str:
    """A box for each pipeline, table or job. A thick arrow is a gate."""
    ids = {node.name: f"n{index}" for index, node in enumerate(nodes)}
    checks = {node.name for node in nodes if node.kind == "check"}
    owners: dict[str, list[NodeInfo]] = {}
    for node in nodes:
        owners.setdefault(node.owner, []).append(node)
    lines = ["flowchart LR"]
    for index, (owner, members) in enumerate(owners.items()):
        lines.append(f'  subgraph g{index}["{_label(owner)}"]')
        lines += [f"    {ids[node.name]}{_SHAPES[node.kind].format(_label(node.name))}" for node in members]
        lines.append("  end")
    for node in nodes:
        # A check waits for another only as a part of their write, whose own arrows say so.
        parents = (name for name in node.depends_on if not (name in checks and node.name in checks))
        lines += [f"  {ids[name]} {'==>' if name in checks else '-->'} {ids[node.name]}" for name in parents]
    return "\n".join(lines)


def _label(text: str) -> str:
    return _LIVE.sub(lambda found: f"#{ord(found.group())};", printable(text))
