"""What a lone file takes from the project around it, so that it hides all that the whole project would."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ..faults import Faults, SqlassayError
from ..model import File, Project
from ..names import Table
from ..plan.lineage import Lineage
from ..plan.loads import with_set_aside_rows
from ..read import CONFIGS, read_project


def with_redactions_around(project: Project, path: Path, variables: Mapping[str, object]) -> Project:
    """A column may be redacted by a contract, or upstream of the table. Faults in the other files are not reported."""
    if path.is_dir() or path.name.lower() in CONFIGS or not any((project.root / name).is_file() for name in CONFIGS):
        return project
    faults = Faults()
    try:
        whole = with_set_aside_rows(read_project(project.root, variables, False, faults, project.environment), faults)
    except SqlassayError:
        return project
    inherited = Lineage(whole, lambda table: tuple(part.text.lower() for part in table.parts), faults).inherited
    marks = [(d.rows, d.redact) for d in whole.datasets if d.redact and isinstance(d.rows, Table | File)]
    marks += [(write.target, inherited[d].redact) for d in whole.datasets for write in d.writes]
    own = {dataset.place.file.path for dataset in project.datasets}
    # As manual nodes, they run only for a check that needs them.
    vouching = (
        replace(dataset, checks=checks, gate=False, manual=True)
        for dataset in whole.datasets
        if dataset.place.file.path not in own and (checks := tuple(c for c in dataset.checks if c.vouches))
    )
    return replace(project, datasets=(*project.datasets, *vouching), redactions=(*project.redactions, *marks))
