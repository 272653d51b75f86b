"""Which columns hold the key of another of the tables. The first rows propose parents, and the database tests them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from ..execute.session import StatementError
from ..model import File
from ..names import Name, Table
from . import naming
from .catalog import Catalog
from .facts import Column, ForeignKey, Profile, Reference

_MAX_TESTS, _MAX_TESTS_OF_COLUMN = 12, 2  # for one table
_MIN_SHARE_GUESSED, _MIN_SHARE_FOUND = 0.5, 0.75
_MIN_ROWS_TO_EXCUSE = 100  # orphans, where no name hints at the parent
# Without a name's hint, so many different values must be found.
_MIN_TEXTS, _MIN_NUMBERS = 3, 20


@dataclass(frozen=True)
class _Parent:
    profile: Profile
    name: Table  # as `to` says it
    columns: tuple[Column, ...]
    period: tuple[Column, ...]
    is_sure: bool  # the key is declared, or named like one


@dataclass(frozen=True)
class _Candidate:
    columns: tuple[Column, ...]
    parent: _Parent
    parent_columns: tuple[Column, ...]
    is_named: bool
    share_found: float


def find_references(catalog: Catalog, profiles: Sequence[Profile]) -> None:
    parents = list(_parents(profiles))
    for profile in profiles:
        settled = {name for key in profile.shape.foreign_keys for name in key.columns}
        columns = [c for c, drawn in profile.drawn.items() if drawn.present and c.kind != "number" and not c.marker]
        others = (parent for parent in parents if parent.profile is not profile)
        candidates = [candidate for parent in others for candidate in _candidates(profile, columns, parent)]
        candidates.sort(key=lambda c: (not c.is_named, -round(c.share_found, 2), not c.parent.is_sure, len(c.columns)))
        tests = Counter[Name]()
        for candidate in candidates:
            own = [column.name for column in candidate.columns]
            if settled.issuperset(own) or tests[own[-1]] == _MAX_TESTS_OF_COLUMN or tests.total() == _MAX_TESTS:
                continue
            tests[own[-1]] += 1
            with suppress(StatementError):  # two tables that can each be read need not compare
                if reference := _tested(catalog, profile, candidate):
                    profile.references.append(reference)
                    settled.update(own if len(own) == 1 else ())


def _parents(profiles: Sequence[Profile]) -> Iterator[_Parent]:
    # A bare name in `to` means a checked file before a table, so it must be one subject's alone.
    subjects = Counter(profile.shape.name.lower() for profile in profiles)
    files = {profile.shape.name.lower() for profile in profiles if isinstance(profile.shape.rows, File)}
    for profile in profiles:
        shape = profile.shape
        name = Table((Name(shape.name),)) if isinstance(shape.rows, File) else shape.rows
        is_bare = not name.schema and shape.name.lower() in files
        if is_bare and (subjects[shape.name.lower()] > 1 or Table.parse(str(name)) != name):
            continue
        known = {column.name: column for column in profile.key_values}
        for declared in shape.keys:
            if known.keys() >= set(declared):
                yield _Parent(profile, name, tuple(known[part] for part in declared), (), True)
        for key in profile.keys:
            if not key.repeats:
                yield _Parent(profile, name, key.columns, key.period, key.evidence == "named")


def _candidates(profile: Profile, columns: Sequence[Column], parent: _Parent) -> Iterator[_Candidate]:
    def namesakes(theirs: Sequence[Column]) -> tuple[Column, ...]:
        """Of all of them, or none."""
        own = {column.name.text.lower(): column for column in columns} if theirs else {}
        found = tuple(own[name] for column in theirs if (name := column.name.text.lower()) in own)
        return found if len(found) == len(theirs) else ()

    period = namesakes(parent.period)
    if len(parent.columns) > 1:
        choices = [(found, True) for found in [namesakes(parent.columns)] if found]
    else:
        choices = [((c,), naming.points_to(c, parent.profile.shape.name, parent.columns[0])) for c in columns]
    for own, is_named in choices:
        pairs = list(zip(own, parent.columns, strict=True))
        share = min(_share_found(profile, column, parent.profile, key, is_named) for column, key in pairs)
        if share >= _MIN_SHARE_GUESSED and not _is_the_owner(profile, own, parent):
            theirs = (*parent.period, *parent.columns) if period else parent.columns
            yield _Candidate((*period, *own), parent, theirs, is_named, share)


def _is_the_owner(profile: Profile, columns: tuple[Column, ...], parent: _Parent) -> bool:
    """Where both tables have these columns as a key, the one that they are named after is the parent, or the larger."""
    keys = [*profile.shape.keys, *(tuple(column.name for column in key.columns) for key in profile.keys)]
    if {column.name for column in columns} not in map(set, keys):
        return False
    if naming.is_own_id(columns[0], profile.shape.name):
        return True
    is_theirs = naming.is_own_id(columns[0], parent.profile.shape.name)
    return not is_theirs and profile.total >= parent.profile.total


def _share_found(profile: Profile, column: Column, parent: Profile, key: Column, is_named: bool) -> float:
    """A guess from the first rows of both, and 0 where a match would say nothing."""
    if column.kind != key.kind and {column.kind, key.kind} != {"text", "uuid"}:
        return 0
    counts, known = profile.drawn[column].counts, parent.key_values[key]
    found = known.intersection(counts)
    if not is_named and not _is_no_accident(profile, column, parent, key, len(found)):
        return 0
    if 2 * parent.drawn[key].rows + 1 < parent.total:  # we have seen only some of its keys
        return _MIN_SHARE_GUESSED
    return sum(counts[value] for value in found) / sum(counts.values())


def _is_no_accident(profile: Profile, column: Column, parent: Profile, key: Column, found: int) -> bool:
    if column.kind in ("text", "uuid"):
        return found >= _MIN_TEXTS
    if column.kind != "integer" or column not in profile.bounds or key not in parent.bounds:
        return False
    # Any small count is among the ids 1 to 1,000. An id that reaches as high as they do, and no higher, is not any.
    lowest, highest = parent.bounds[key]
    is_sparse = 10 * parent.total <= highest - lowest and not naming.is_quantity(key)
    reach = profile.bounds[column][1]
    spans = naming.is_pointer(column) and 9 * highest <= 10 * reach <= 10 * highest
    return (is_sparse and found >= _MIN_NUMBERS) or (spans and profile.drawn[column].distinct >= _MIN_NUMBERS)


def _tested(catalog: Catalog, profile: Profile, candidate: _Candidate) -> Reference | None:
    parent = candidate.parent
    ours, theirs = catalog.queries(profile.shape.rows), catalog.queries(parent.profile.shape.rows)
    ((orphans,),) = catalog.ask(ours.orphans(candidate.columns, theirs, candidate.parent_columns))
    rows = min(map(profile.present, candidate.columns))
    if orphans > ((1 - _MIN_SHARE_FOUND) * rows if candidate.is_named or rows >= _MIN_ROWS_TO_EXCUSE else 0):
        return None
    own, parents = (tuple(column.name for column in side) for side in (candidate.columns, candidate.parent_columns))
    return Reference(ForeignKey(own, parent.name, parents), candidate.is_named, int(orphans))
