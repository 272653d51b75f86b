"""The queries of a job: its new rows, what its write takes, and the columns of its table."""

from dataclasses import dataclass

from .batch import ORDERING_COLUMNS, given_rows, new_rows, reads_target
from .chain import (
    HASH,
    IS_CURRENT,
    IS_DELETED,
    KEY,
    OPERATION,
    SOURCE,
    TIMESTAMP,
    VALID_FROM,
    VALID_TO,
    Chain,
    Columns,
    all_of,
    exact,
    identity,
    over,
    spelt,
)
from .dimensions import Values, dimension_rows, history_columns, unstored_columns
from .job import Job

IDENTITY, LAST_UPDATED = "__identity", "__last_updated"

_BIG_ZERO = "CAST(0 AS bigint)"
_ORDER = (IDENTITY, SOURCE, KEY, HASH, TIMESTAMP, VALID_FROM, VALID_TO, IS_CURRENT, IS_DELETED)


@dataclass(frozen=True)
class Queries:
    stored: Columns
    rows: str | None = None  # None: the job's own query will do
    changes: str | None = None  # None: the write takes the new rows
    # Each has the table's columns. The first is made from the job's query, and the second from its new rows.
    shape: str | None = None
    changes_shape: str | None = None


def lower_job(job: Job) -> Queries:
    chain, spent, kept = new_rows(job)
    has_changes = job.capture.is_dimension or job.capture.adds_columns or job.capture.latest or _skips_unchanged(job)
    if job.is_silver and not has_changes:
        spent.append(OPERATION)
    select, columns = chain.select({}, spent, where=kept, first=())
    rows = chain.query(select) if chain.ctes or columns != job.columns else None
    if job.is_view and has_changes:
        if spent:
            chain.link("__batch", "", select, columns)
        rows, stored = _written(job, chain)
        return Queries(stored, rows)
    if not has_changes:
        return Queries(columns, rows, shape=_shape(job, given_rows(job)) if reads_target(job) else None)
    changes, stored = _written(job, Chain(job.batch, columns))
    return Queries(stored, rows, changes, _shape(job, given_rows(job)), _shape(job, Chain(job.batch, columns)))


def merge_keys(job: Job) -> list[str]:
    return [KEY, VALID_FROM] if job.capture.kind == "scd2" else [KEY]


def last_timestamps(job: Job, stored: Columns) -> str:
    times = {name: VALID_FROM if name == TIMESTAMP and VALID_FROM in stored else name for name in job.capture.persisted}
    items = [
        *(f"max({column}) AS {name}" for name, column in times.items()),
        *(f"min({SOURCE}) AS {SOURCE}" for _ in job.sources),
    ]
    return f"SELECT {', '.join(items)} FROM {job.target}" + "".join(f" GROUP BY {source}" for source in job.sources)


def _skips_unchanged(job: Job) -> bool:
    """Merging a row that has not changed would be harmless, but for the times that it holds."""
    holds_times = TIMESTAMP in job.columns or job.capture.last_updated
    return job.mode == "update" and not job.capture.is_dimension and holds_times


def _written(job: Job, chain: Chain) -> tuple[str, Columns]:
    values: Values = {}
    spent, kept = [OPERATION] if job.is_silver else [], ""
    if job.capture.is_dimension:
        values, spent, kept = dimension_rows(job, chain)
    elif _skips_unchanged(job):
        spent, kept = _changed_rows(job, chain)
    if job.capture.adds_columns:
        chain.step("__written", "", values | _generated_columns(job), spent, where=kept)
        values, join = _added_columns(job, chain)
        select, columns = chain.select(values, join=join, first=_front(job))
    else:
        select, columns = chain.select(values, spent, where=kept, first=_front(job))
    return chain.query(select), columns


def _front(job: Job) -> tuple[str, ...]:
    return _ORDER if job.capture.is_dimension else (IDENTITY,) if job.capture.identity else ()


def _old_row(job: Job, chain: Chain, name: str, values: dict[str, str]) -> str:
    """Gives the join that finds each row these values of its stored row. Keys of two types meet as text."""
    keys = {"__old_key": exact(f"CAST({KEY} AS string)")}
    keys |= {"__old_source": exact(f"CAST({SOURCE} AS string)")} if job.sources else {}
    keys |= {"__old_from": VALID_FROM} if job.capture.kind == "scd2" else {}
    items = ", ".join(f"{value} AS {alias}" for alias, value in (keys | values).items())
    is_given = f"{keys['__old_key']} IN (SELECT {keys['__old_key']} FROM {job.batch})"
    wanted = "" if job.capture.is_dimension else f" WHERE {is_given}"  # a reload changes keys that it does not give
    chain.aside(name, "", f"SELECT DISTINCT {items} FROM {job.target}{wanted}")
    matching = (f"{value} {'<=>' if alias == '__old_source' else '='} {alias}" for alias, value in keys.items())
    return f"LEFT JOIN {name} ON {all_of(matching)}"


def _changed_rows(job: Job, chain: Chain) -> tuple[list[str], str]:
    columns = chain.columns
    values = exact(HASH) if HASH in columns else columns.row_hash()
    chain.step("__arrived", "", {})
    join = _old_row(job, chain, "__standing", {"__old_hash": values})
    chain.step("__compared", "", {"__differs": f"CASE WHEN {values} = __old_hash THEN 0 ELSE 1 END"}, join=join)
    so_far = over(identity(columns), TIMESTAMP if TIMESTAMP in columns else "")
    note = "A row that equals the stored one is left out, unless it undoes an earlier change"
    chain.step("__changed", note, {"__is_changed": f"max(__differs) {so_far}"})
    undated = [f"{name} IS NULL" for name in columns.among(TIMESTAMP)]
    return ["__differs", "__is_changed"], " OR ".join(["__is_changed = 1", *undated])


def _generated_columns(job: Job) -> Values:
    return {generated.column: generated.sql for generated in job.capture.generated}


def _added_columns(job: Job, chain: Chain) -> tuple[Values, str]:
    """The values, and the join that they need. A row that is already stored keeps its identity."""
    capture, is_update, columns = job.capture, job.mode == "update", chain.columns
    values: Values = {}
    old: dict[str, str] = {}
    if capture.identity:
        order = KEY if KEY in columns else spelt(columns.names[0])
        last = f"(SELECT coalesce(max({IDENTITY}), 0) FROM {job.target})" if job.mode != "complete" else _BIG_ZERO
        number = f"{last} + row_number() {over(['__old_identity'] if is_update else [], order)}"
        values[IDENTITY] = f"coalesce(__old_identity, {number})" if is_update else number
        old |= {"__old_identity": IDENTITY} if is_update else {}
    if capture.last_updated:
        values[LAST_UPDATED] = "current_timestamp"
        if is_update and capture.kind == "scd1" and capture.hard_delete:  # it writes every row
            values[LAST_UPDATED] = f"CASE WHEN {exact(HASH)} = __old_hash THEN __old_time ELSE current_timestamp END"
            old |= {"__old_hash": exact(HASH), "__old_time": LAST_UPDATED}
    return values, _old_row(job, chain, "__old_rows", old) if old else ""


def _shape(job: Job, chain: Chain) -> str:
    capture = job.capture
    values = history_columns(job) if capture.is_dimension else {}
    spent = [*ORDERING_COLUMNS, *(unstored_columns(job) if capture.is_dimension or job.is_silver else [])]
    values |= _generated_columns(job)
    values |= {IDENTITY: _BIG_ZERO} if capture.identity else {}
    values |= {LAST_UPDATED: "current_timestamp"} if capture.last_updated else {}
    return chain.query(chain.select(values, spent, first=_front(job))[0])
