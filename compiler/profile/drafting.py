"""Checks that a profile bears out, with room for tomorrow's rows."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

from sqlglot import exp

from ..drafts import Draft, DraftCheck, Value, check_name
from ..model import File
from ..names import Name, Namer
from ..sql.query import as_identifier, sql_dialect
from ..wording import counted
from . import naming
from .facts import Column, ForeignKey, Profile
from .limits import GAPS_WARN, STRAYS_WARN, WARNS, Options, mean_limit, null_limit, range_limit, share_above
from .measuring import DAYS_AHEAD, MAX_VALUE_LENGTH, MIN_ROWS_FOR_RULES
from .privacy import look_private

# A value that is rarer suggests that others have yet to appear.
_MIN_ROWS_PER_VALUE = 5
_MIN_ROWS_TO_FAIL = 30  # on a NULL or an orphan
_MANY_ROWS = 10_000
_MIN_ROWS_FOR_VOLUME, _MIN_ROWS_FOR_STEADY_VOLUME = 10, 500
_MAX_DAYS_SINCE_LOAD = 14
_UNWRITABLE = {"\0", "\N{REPLACEMENT CHARACTER}"}  # the second stands for bytes that are no text
_MANY_REPEATS = "30%"  # a load that ran twice makes 50%


@dataclass(frozen=True)
class Style:
    """What the project wants of its drafts."""

    dialect: str  # of its SQL
    is_translated: bool  # for the database that was profiled
    lists_values: bool


def draft(profile: Profile, subject: Mapping[str, Value], types: Mapping[str, str], style: Style) -> Draft:
    notes: list[str] = []
    checks = [
        *_row_count(profile),
        *_keys(profile),
        *_references(profile, notes),
        *_grouped(_not_null(profile, style.dialect)),
        *_grouped(_value_sets(profile, notes)),
        *_grouped(_formats(profile)),
        *_grouped(_ranges(profile, style)),
        *_means(profile, types, style),
        *_sequences(profile, style.dialect),
        *_freshness(profile, notes),
    ]
    checks += _other_columns(profile, checks, types)
    names = Namer()
    checks = [_with_own_name(check, names) for check in checks]
    # A comment that covers several checks stands above the first.
    comments = [""] + [check.comment for check in checks]
    checks = [replace(c, comment="") if c.comment == above else c for c, above in zip(checks, comments, strict=False)]
    if profile.total < MIN_ROWS_FOR_RULES:
        notes.append(f"With fewer than {MIN_ROWS_FOR_RULES} rows, little is suggested, and no values are listed.")
    rows = profile.shape.rows
    if isinstance(rows, File) and rows.nulls:
        subject = {**subject, "csv": {"nulls": rows.nulls}}
    header = (
        f"Drafted by sqlassay suggest from {counted(profile.total, 'row')}. Keep what is a rule, not a coincidence."
    )
    return Draft(subject, checks, [header], notes, types)


def _names(names: Iterable[Name]) -> list[str]:
    return [str(name) for name in names]


def _grouped(checks: Iterable[DraftCheck]) -> list[DraftCheck]:
    """So that those with one comment stand together."""
    groups: dict[str, list[DraftCheck]] = {}
    for check in checks:
        groups.setdefault(check.comment, []).append(check)
    return [check for group in groups.values() for check in group]


def _with_own_name(check: DraftCheck, names: Namer) -> DraftCheck:
    name = check.options.get("name")
    return replace(check, options={**check.options, "name": names.claim(check_name(str(name)))}) if name else check


def _row_count(profile: Profile) -> Iterator[DraftCheck]:
    def share(part: float) -> int:
        digits = str(int(part * profile.total))
        return int(digits[:2].ljust(len(digits), "0"))

    if profile.total >= _MIN_ROWS_FOR_VOLUME:
        is_steady = profile.total >= _MIN_ROWS_FOR_STEADY_VOLUME
        failing = "fewer than half fail" if is_steady else "an empty table fails"
        comment = f"Fewer than two thirds of today's rows warn, and {failing}."
        yield DraftCheck("row_count", {"min": share(1 / 2) if is_steady else 1}, comment)
        yield DraftCheck("row_count", {"name": "fewer_rows", "min": share(2 / 3), **WARNS}, comment)
    elif profile.total:
        yield DraftCheck("row_count", {"min": 1}, "The table is not empty.")


def _keys(profile: Profile) -> Iterator[DraftCheck]:
    required = {column.name for column in profile.shape.columns if column.is_required}
    for declared in profile.shape.keys:
        nulls: Options = {} if required.issuperset(declared) else {"nulls": "distinct"}
        yield DraftCheck("unique", {"columns": _names(declared), **nulls}, "Declared as a key.")
    for key in profile.keys:
        grade: Options = {}
        comment = "Named like a key, and no value repeats."
        if key.repeats:
            usual = share_above(key.repeats / profile.total, 2)
            grade = {"warn_above": f"{usual}%", "fail_above": _MANY_REPEATS}
            lead = "Named like a key, but" if key.identifies else "No key was found, but only"
            comment = f"{lead} {counted(key.repeats, 'row')} repeated today."
        elif key.evidence == "weak":
            grade, comment = {"warn_above": 0, "fail_above": _MANY_REPEATS}, "No row repeats these, perhaps by chance."
        elif key.evidence == "strong":
            grade, comment = STRAYS_WARN, "No row repeats these, which is hardly chance."
        columns = _names(column.name for column in (*key.period, *key.columns))
        yield DraftCheck("unique", {"columns": columns, **grade}, comment)


def _references(profile: Profile, notes: list[str]) -> Iterator[DraftCheck]:
    def check(key: ForeignKey, grade: Options, comment: str) -> DraftCheck:
        ends = {"columns": _names(key.columns), "to": str(key.parent), "to_columns": _names(key.parent_columns)}
        return DraftCheck("references", {**ends, **grade}, comment)

    for key, orphans in profile.orphans.items():
        if orphans:
            columns = ", ".join(_names(key.columns))
            notes.append(f"The foreign key on {columns} is left out: {counted(orphans, 'row')} break it today.")
        else:
            yield check(key, {}, "Declared as a foreign key.")
    for found in sorted(profile.references, key=lambda found: bool(found.orphans)):
        grade, comment = {} if found.evidence == "named" else STRAYS_WARN, "Every row has a parent there."
        if found.orphans:
            grade = {"warn_above": f"{share_above(found.orphans / profile.total, 1.5)}%"}
            comment = f"All but {counted(found.orphans, 'row')} have a parent there."
        elif found.evidence == "weak" or profile.total < _MIN_ROWS_TO_FAIL:
            grade = WARNS
        elif found.evidence == "strong" and len(found.key.columns) > 1:  # they may only cover the same ground
            grade = GAPS_WARN
        yield check(found.key, grade, comment)


def _not_null(profile: Profile, dialect: str) -> Iterator[DraftCheck]:
    complete = [column for column in profile.shape.columns if not profile.nulls[column.name]]
    keys = {name for key in profile.shape.keys for name in key}
    keys.update(key.columns[0].name for key in profile.keys if key.evidence == "named")
    has_evidence, found = profile.total >= _MIN_ROWS_TO_FAIL, profile.key_columns()
    others = []
    for column in complete:
        identifies = column.name in found or naming.is_pointer(column) or naming.is_calendar(column)
        if column.is_required or (profile.total and column.name in keys) or (has_evidence and identifies):
            # One check each, so that a failure names its column.
            yield DraftCheck("not_null", {"columns": [str(column.name)]}, "No row has a NULL in these.")
        elif profile.total:
            others.append(str(column.name))
    if others:
        grade = STRAYS_WARN if profile.total >= _MANY_ROWS else GAPS_WARN if has_evidence else WARNS
        comment = f"These have no NULL, but {'a stray one only warns' if has_evidence else 'few rows prove little'}."
        named: Options = {"name": "filled"} if len(others) > 1 else {}
        yield DraftCheck("not_null", {**named, "columns": others, **grade}, comment)
    for column in profile.shape.columns:
        if profile.nulls[column.name] and (limit := null_limit(profile, column)):
            if column.marker:
                given: Options = {"name": f"{column.name.text}_given", "sql": _is_given(column, dialect)}
                yield DraftCheck("expression", {**given, **limit.options}, limit.reason)
            else:
                yield DraftCheck("not_null", {"columns": [str(column.name)], **limit.options}, limit.reason)


def _is_given(column: Column, dialect: str) -> str:
    return f"{as_identifier(column.name, dialect)} <> {exp.Literal.string(column.marker).sql(sql_dialect(dialect))}"


def _value_sets(profile: Profile, notes: list[str]) -> Iterator[DraftCheck]:
    unlisted: dict[str, list[str]] = {}
    for column, counts in profile.values.items():
        if len(counts) < 2 or any(len(value) > MAX_VALUE_LENGTH or _UNWRITABLE & set(value) for value in counts):
            continue
        if look_private(column, counts):
            unlisted.setdefault("they may be personal", []).append(str(column.name))
        elif min(counts.values()) < _MIN_ROWS_PER_VALUE:
            unlisted.setdefault("some are rare and more may follow", []).append(str(column.name))
        else:
            values: Value = (
                sorted(map(int, counts)) if column.kind == "integer" and not column.is_written else sorted(counts)
            )
            options: Options = {"column": str(column.name), "values": values}
            if not counts.keys() <= profile.drawn[column].counts.keys():
                yield DraftCheck("accepted_values", {**options, **WARNS}, "Few values, but some came late.")
            elif 100 * min(counts.values()) < profile.present(column):
                yield DraftCheck("accepted_values", {**options, **STRAYS_WARN}, "Few values, but some are uncommon.")
            else:
                yield DraftCheck("accepted_values", options, "Few values, and the later rows brought no new one.")
    notes += [f"The few values of {', '.join(names)} are not listed, since {why}." for why, names in unlisted.items()]


def _formats(profile: Profile) -> Iterator[DraftCheck]:
    for column, (name, misfits) in profile.formats.items():
        options: Options = {"column": str(column.name), "format": name}
        if not misfits:
            yield DraftCheck("pattern", {**options, **STRAYS_WARN}, "Every value is of this form.")
        elif 10 * misfits <= profile.present(column):
            usual = share_above(misfits / profile.total, 2)
            yield DraftCheck("pattern", {**options, "warn_above": f"{usual}%"}, "Nearly every value is of this form.")


def _pointers(profile: Profile) -> set[Name]:
    """Columns that hold another table's key, whose size says nothing."""
    keys = [*profile.shape.foreign_keys, *(found.key for found in profile.references)]
    return {key.columns[0] for key in keys if len(key.columns) == 1}


def _ranges(profile: Profile, style: Style) -> Iterator[DraftCheck]:
    pointers = _pointers(profile)
    for column in profile.bounds:
        if column.name not in pointers and (limit := range_limit(profile, column, style.lists_values)):
            scope: Options = {"where": _is_given(column, style.dialect)} if column.marker else {}
            yield DraftCheck("range", {"column": str(column.name), **limit.options, **scope}, limit.reason)


def _means(profile: Profile, types: Mapping[str, str], style: Style) -> Iterator[DraftCheck]:
    for column in profile.means if style.lists_values else ():
        value = as_identifier(column.name, style.dialect)
        if column.is_written and types.get(str(column.name)) not in ("integer", "decimal", "float"):
            if style.is_translated:  # engines differ on what text is a number
                continue
            value = exp.TryCast(this=exp.var(value), to=exp.DataType.build("double")).sql(sql_dialect(style.dialect))
        if column.name not in _pointers(profile) and (limit := mean_limit(profile, column)):
            mean: Options = {"name": f"mean_{column.name.text}", "sql": f"avg({value})"}
            yield DraftCheck("metric", {**mean, **limit.options}, limit.reason)


def _sequences(profile: Profile, dialect: str) -> Iterator[DraftCheck]:
    for earlier, later in profile.ordered:
        name = f"{later.name.text}_not_before_{earlier.name.text}"
        sql = {column: as_identifier(column.name, dialect) for column in (earlier, later)}
        options: dict[str, Value] = {"name": name, "sql": f"{sql[later]} >= {sql[earlier]}"}
        if optional := [column for column in sql if profile.nulls[column.name]]:
            options["where"] = " AND ".join(f"{sql[column]} IS NOT NULL" for column in optional)
        yield DraftCheck("expression", options, "Times that are in order in every row.")


def _freshness(profile: Profile, notes: list[str]) -> Iterator[DraftCheck]:
    for column, days in profile.days_ago.items():
        if -DAYS_AHEAD < days[0] <= _MAX_DAYS_SINCE_LOAD:
            pause = max(1, days[0] + 1, *(older - newer for newer, older in pairwise(days)))
            comment = f"In the last five weeks, rows have come at most {counted(pause, 'day')} apart."
            options: dict[str, Value] = {"column": str(column.name), "max_age": f"{math.ceil(1.5 * pause)}d"}
            yield DraftCheck("freshness", options, comment)
            return
    if profile.days_ago:
        listed = ", ".join(_names(column.name for column in profile.days_ago))
        notes.append(f"No freshness check: the newest value of {listed} is over two weeks old, or in the future.")


def _other_columns(profile: Profile, checks: list[DraftCheck], typed: Iterable[str]) -> list[DraftCheck]:
    named: set[object] = {*typed, *(check.options.get("column") for check in checks)}
    for check in checks:
        named.update(columns if isinstance(columns := check.options.get("columns"), list) else ())
    others = [name for name in _names(column.name for column in profile.shape.columns) if name not in named]
    options: dict[str, Value] = {"name": "other_columns", "columns": others}
    return [DraftCheck("columns", options, "The other columns must at least exist.")] if others else []
