"""What every function that reads a project starts with."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypedDict

from ..dialect import load_dialect
from ..emit import Emitter
from ..faults import Faults, UsageError
from ..paths import StrPath
from ..plan import make_plan, select_nodes
from ..plan.graph import Graph
from ..plan.nodes import Plan, Script
from ..read import read_project


class Options(TypedDict, total=False):
    """Keyword arguments of every function that reads a project."""

    select: str | Sequence[str]
    exclude: str | Sequence[str]
    vars: Mapping[str, object]
    env: str | None
    gate: bool
    fail_on_warning: bool


class Compilation:
    """One reading of a project. Faults gather in one place, whichever stage finds them."""

    def __init__(self, path: StrPath, options: Options) -> None:
        if unknown := set(options) - Options.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        self.options, self.faults = options, Faults()
        self.chosen: set[str] = set()  # the nodes that were selected, without what they need
        variables, gate, environment = options.get("vars", {}), options.get("gate", False), options.get("env")
        self.project = read_project(Path(path), variables, gate, self.faults, *filter(None, [environment]))

    def plans(self, dialect: str, scripts: Iterable[Script]) -> tuple[Graph, list[Plan]]:
        self.graph = graph = Graph(self.project, load_dialect(dialect).table_key, self.faults)
        select, exclude = (listed(self.options.get("select", ())), listed(self.options.get("exclude", ())))
        try:
            self.chosen = chosen = select_nodes(graph, select, exclude)
            return graph, [make_plan(graph, chosen, s, self.options.get("fail_on_warning", False)) for s in scripts]
        except UsageError:
            self.faults.raise_errors()  # the likelier reason why a selection is empty
            raise

    def prepare(self, dialect: str, scripts: Iterable[Script]) -> tuple[Emitter, list[Plan]]:
        graph, plans = self.plans(dialect, scripts)
        emitter = Emitter(load_dialect(dialect), graph.lineage.staging, self.project.timezone)
        for plan in plans:
            self.faults.extend(fault for node in plan.nodes for fault in graph.refusals(node))
            emitter.find_faults(plan, self.faults)
        return emitter, plans

    def prepare_all(self, dialects: str | Sequence[str]) -> dict[str, tuple[Emitter, list[Plan]]]:
        return {name: self.prepare(name, ("run", "test")) for name in listed(dialects) or self.project.targets}


def listed(value: str | Sequence[str]) -> Sequence[str]:
    return [value] if isinstance(value, str) else value
