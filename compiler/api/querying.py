"""`sql`."""

from collections.abc import Mapping
from typing import Unpack

from ..faults import UsageError
from ..paths import StrPath
from ..plan.nodes import CheckNode
from .compilation import Compilation, Options


def queries(
    path: StrPath = ".",
    *,
    dialect: str | None = None,
    params: Mapping[str, object] | None = None,
    **options: Unpack[Options],
) -> dict[str, str]:
    """Each selected check's query, by the check's name. It runs in a fresh session, and returns the offending rows.

    The default dialect is the first of the project's targets. `params` are written into it. Needs no database.
    """
    compilation = Compilation(path, options)
    dialect = dialect or compilation.project.targets[0]
    emitter, (plan,) = compilation.prepare(dialect, ["test"])
    compilation.faults.raise_errors()
    compilation.give(emitter, plan, params)
    checks = (node for node in plan.nodes if isinstance(node, CheckNode) and node.name in compilation.chosen)
    found = {node.name: query for node in checks if (query := emitter.query_of(node))}
    if not found:
        raise UsageError("the selection holds no check that is turned on. 'sqlassay ls' lists the checks.")
    return found
