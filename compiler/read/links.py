"""Point a check's `to` or `equals` at the pipeline or the checked file of that name, where there is one."""

from collections.abc import Mapping
from dataclasses import replace

from ..measure_rules import Matches
from ..model import Check, Dataset, File, References, RowCount
from ..names import Name, Table, staging_table


def linked(datasets: list[Dataset]) -> tuple[Dataset, ...]:
    named: dict[str, Table | File] = {}
    for dataset in datasets:
        if dataset.staged_as and not (dataset.source or dataset.owns_target):
            named[dataset.name.lower()] = staging_table(dataset.staged_as)
        elif dataset.storage == "existing" and isinstance(dataset.rows, File):
            named.setdefault(dataset.name.lower(), dataset.rows)
    return tuple(
        replace(dataset, checks=tuple(_linked(check, dataset.rows, named) for check in dataset.checks))
        if any(check.compared_with for check in dataset.checks)
        else dataset
        for dataset in datasets
    )


def _linked(check: Check, own: object, named: Mapping[str, Table | File]) -> Check:
    # Quotes stay in the key, so a quoted name always means the database's table.
    other = named.get(str(check.compared_with).lower())
    if other and isinstance(check.rule, References | Matches):
        if isinstance(other, File) and other.format == "json" and other != own:
            other = _with_text_keys(other, (*getattr(check.rule, "to_keys", ()), *check.rule.to_columns))
        return replace(check, rule=replace(check.rule, to=other))
    if other and isinstance(check.rule, RowCount) and check.rule.equals:
        return replace(check, rule=replace(check.rule, equals=other))
    return check


def _with_text_keys(file: File, keys: tuple[Name, ...]) -> File:
    """A parent is read in place, where DuckDB would respell the JSON strings that look like UUIDs or times."""
    declared = {column.text.lower() for column, _ in file.types}
    undeclared = {key.text.lower(): (key, "TEXT") for key in keys if key.text.lower() not in declared}
    return replace(file, types=(*file.types, *undeclared.values()))
