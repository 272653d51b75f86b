"""`ls`."""

from typing import Unpack

from ..paths import StrPath
from ..plan.nodes import NodeInfo
from .compilation import Compilation, Options


def ls(path: StrPath = ".", **options: Unpack[Options]) -> list[NodeInfo]:
    """The nodes that `run` would execute, in order, including those that it would refuse."""
    compilation = Compilation(path, options)
    _, (plan,) = compilation.plans(compilation.project.targets[0], ["run"])
    compilation.faults.raise_errors()
    return [NodeInfo(n.name, n.kind, n.depends_on, n.place.file.path, n.dataset.name) for n in plan.nodes]
