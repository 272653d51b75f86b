"""`ls`."""

from dataclasses import dataclass
from typing import Unpack

from .compilation import Compilation, Options, StrPath


@dataclass(frozen=True)
class NodeInfo:
    name: str
    kind: str
    depends_on: tuple[str, ...]
    file: str


def ls(path: StrPath = ".", **options: Unpack[Options]) -> list[NodeInfo]:
    """The nodes that `run` would execute, in order, including those that it would refuse."""
    compilation = Compilation(path, options)
    _, (plan,) = compilation.plans(compilation.project.targets[0], ["run"])
    compilation.faults.raise_errors()
    return [NodeInfo(node.name, node.kind, node.depends_on, node.place.file.path) for node in plan.nodes]
