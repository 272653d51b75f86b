"""A job that compares its new rows with its target has a second build, between its checks and its write."""

from ..model import Dataset
from .nodes import BuildNode


def changes_node(job: Dataset, name: str, needs: tuple[str, ...], private: bool) -> BuildNode:
    assert job.changes and job.changes.query
    read = (reference.table for reference in job.changes.query.references)
    return BuildNode(
        name=name,
        place=job.place,
        dataset=job.changes,
        needs=needs,
        private=private,
        reads=tuple(dict.fromkeys(table for table in read if table == job.aliases[0])),
        staged=(job,),
        storage="table",
    )
