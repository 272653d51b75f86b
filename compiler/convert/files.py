"""Gather conversions into table files, leaving out whatever the compiler would refuse."""

import re
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from ..drafts import Draft, DraftCheck, Value, draft_paths
from ..faults import Fault, ProjectError
from ..names import Name, Namer, Table
from .contracts import TYPES
from .converting import Conversion

# The errors of a project with these files.
Judge = Callable[[Mapping[str, str]], Sequence[Fault]]


# A table's `types`. It is given those that tests ask for: by a column's name in lower case, that name and its type.
TypesOf = Callable[[Table, Mapping[str, tuple[str, str]]], dict[str, str]]

_USED_AT = re.compile(r" \(in the rule '\w+', used at (?P<path>.+):(?P<line>\d+):\d+\)$")


def table_files(
    conversions: list[Conversion],
    tags: Mapping[Table, list[Any]],
    types_of: TypesOf,
    rule_files: Callable[[set[str]], dict[str, str]],
    judge: Judge,
) -> dict[str, str]:
    """Each conversion learns where its checks are, or why they were refused."""
    _refuse_repeats(conversions)
    while True:
        by_table: dict[Table, list[Conversion]] = {}
        for conversion in conversions:
            if conversion.table and conversion.checks:
                by_table.setdefault(conversion.table, []).append(conversion)
        files: dict[str, str] = {}
        layouts: dict[str, dict[int, list[Conversion]]] = {}  # the line of each check, and what asks for it
        for path, (table, group) in zip(draft_paths(t.plain for t in by_table), by_table.items(), strict=True):
            tested, typed = _tested_types(group)
            checks = _gathered(group)
            draft = _draft(table, group, [check for check, _ in checks], tags.get(table, []), types_of(table, tested))
            files[path], starts = draft.render()
            layouts[path] = {files[path].partition("\ntypes:")[0].count("\n") + 2: typed} if typed else {}
            layouts[path] |= zip(starts, (owners for _, owners in checks), strict=True)
        files |= rule_files({str(k.options["rule"]) for c in conversions for k in c.checks if k.kind == "use"})
        faults = judge(files) if files else ()
        if not faults:
            break
        for fault in reversed(faults):  # so that a check's first fault is the one that stays
            use = _USED_AT.search(fault.message)
            path, line = (use["path"], int(use["line"])) if use else (fault.place.file.path, fault.place.line)
            if path not in layouts:
                raise ProjectError(faults)
            owners = list(layouts[path].values())
            index = bisect_right(list(layouts[path]), line)
            for conversion in owners[index - 1] if index else chain(*owners):
                reason = fault.message.removesuffix(fault.place.file.note).rstrip()
                conversion.refuse(f"as a check it would be refused: {reason}")
    for path, layout in layouts.items():
        for line, askers in layout.items():
            for conversion in askers:
                conversion.test = replace(conversion.test, checks=(*conversion.test.checks, f"{path}:{line}"))
    return files


def _tested_types(conversions: list[Conversion]) -> tuple[dict[str, tuple[str, str]], list[Conversion]]:
    """With the conversions that ask for them. A column has one type, so the later of two that differ is refused."""
    types: dict[str, tuple[str, str]] = {}
    owners = []
    for conversion in conversions:
        for check in (check for check in conversion.checks if check.kind == TYPES):
            own = {Name.parse(name).text.lower(): (name, str(type_)) for name, type_ in check.options.items()}
            pairs = {key: sorted([own[key][1], types.get(key, own[key])[1]]) for key in own}
            if clash := next(
                (key for key, (short, long) in pairs.items() if long.partition("(")[0] != short != long), None
            ):
                conversion.refuse(f"another test asks that {own[clash][0]} be {types[clash][1]}")
            else:
                types |= {key: (own[key][0], long) for key, (_, long) in pairs.items()}
                owners.append(conversion)
    return types, owners


def _meaning(check: DraftCheck) -> str:
    return f"{check.kind} { {k: v for k, v in check.options.items() if k not in ('name', 'description', 'tags')} }"


def _gathered(conversions: list[Conversion]) -> list[tuple[DraftCheck, list[Conversion]]]:
    """Each check, with what asks for it. A constraint often asks for what a test or another constraint does."""
    found: list[tuple[DraftCheck, list[Conversion]]] = []
    owners_of: dict[str, list[Conversion]] = {}
    for conversion in sorted(conversions, key=lambda conversion: conversion.test.kind == "constraint"):
        for check in (check for check in conversion.checks if check.kind != TYPES):
            if conversion.test.kind == "constraint" and _meaning(check) in owners_of:
                owners_of[_meaning(check)].append(conversion)
            else:
                found.append((check, [conversion]))
                owners_of.setdefault(_meaning(check), found[-1][1])
    return found


def _refuse_repeats(conversions: list[Conversion]) -> None:
    first: dict[tuple[Table | None, str], Conversion] = {}
    for conversion in (conversion for conversion in conversions if conversion.test.kind != "constraint"):
        # A name that we made up does not set a check apart; one of the user's does.
        named = conversion.test.name if conversion.is_named else ""
        meaning = [dict(check.options) if check.kind == TYPES else _meaning(check) for check in conversion.checks]
        earlier = first.setdefault((conversion.table, f"{named} {meaning}"), conversion)
        if conversion.checks and earlier is not conversion:
            conversion.refuse(f"it asks the same as the test at {earlier.test.file}:{earlier.test.line}")


def _draft(
    table: Table, conversions: list[Conversion], given: list[DraftCheck], tags: list[Any], types: dict[str, str]
) -> Draft:
    names, comments, checks = Namer(), set(), []
    for check in given:
        name = {"name": names.claim(str(check.options["name"]))} if "name" in check.options else {}
        checks.append(
            DraftCheck(check.kind, {**check.options, **name}, "" if check.comment in comments else check.comment)
        )
        comments.add(check.comment)
    subject: dict[str, Value] = {"table": str(table)}
    if tags:
        subject["tags"] = list(dict.fromkeys(map(str, tags)))
    origins = ", ".join(dict.fromkeys(conversion.test.file for conversion in conversions))
    return Draft(
        subject, checks, [conversions[0].about_table, f"Converted from the dbt tests in {origins}."], types=types
    )
