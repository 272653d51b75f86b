"""A source's `sync`: its cursor, and its window."""

import re
from contextlib import suppress
from datetime import datetime

from sqlglot import exp, parse_one

from ..faults import Code, ProjectError, did_you_mean, refusal
from ..marks import Operator
from ..names import Name
from ..sql.watermark import Cut
from .local_files import read_type
from .yaml_tree import Node

DIALECT = "duckdb"  # of the bounds
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
_FORMS = {
    "number": (r"-?\d{1,38}", "digits"),
    "date": (r"\d{4}-\d\d-\d\d", "2026-01-31"),
    "timestamp": (r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d:\d\d(\.\d{1,6})?Z?)?", "2026-01-31T08:00:00"),
}


def read_sync(options: Node) -> Cut | None:
    sync = options.section("sync")
    cursor = sync.get("cursor")
    if not cursor and (sync.text_of("mode") == "incremental" or {"max_window", "initial", "until"} & set(sync.keys)):
        raise refusal(Code.CURSOR, sync.place, "an incremental read needs a cursor", "Add 'cursor: <column>'.")
    if not cursor or sync.text_of("mode") == "cdc":
        return None
    name = Name.parse(cursor.text)
    kind = cursor_kind(Cut(name, cursor.place), options)
    if sync.get("max_window"):
        return Cut(name, cursor.place, [(op, parse_one(sql, read=DIALECT)) for op, sql in _window(sync, kind)])
    for key in (key for key in ("initial", "until") if sync.get(key)):
        raise refusal(Code.WINDOW, sync.keys[key].place, f"'{key}' bounds a window", "Add 'max_window', or remove it.")
    return Cut(name, cursor.place, [(">", exp.column("mark"))])


def cursor_kind(cut: Cut, options: Node) -> str | None:
    """`number`, `date` or `timestamp`, or None where the source declares no columns."""
    columns = {Name.parse(key.text).text.lower(): value for key, value in options.section("columns").entries()}
    if not columns:
        return None
    if not (declared := columns.get(cut.cursor.text.lower())):
        remedy = did_you_mean(cut.cursor.text, columns, "List it there.")
        raise refusal(Code.CURSOR, cut.place, f"the cursor '{cut.cursor}' is not among the source's 'columns'", remedy)
    written = read_type(declared.get("type") or declared)
    if re.fullmatch(r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER|128)?|DECIMAL(\(.*\))?", written):
        return "number"
    if re.fullmatch(r"DATE|TIMESTAMP\w*", written):
        return "date" if written == "DATE" else "timestamp"
    remedy = "Use a whole number, a decimal, a date or a timestamp."
    raise refusal(Code.CURSOR, cut.place, f"the cursor '{cut.cursor}' is a {written}", remedy)


def _window(sync: Node, kind: str | None) -> list[tuple[Operator, str]]:
    size, initial, until = sync.fields["max_window"], sync.get("initial"), sync.get("until")
    if not kind or not initial:
        remedy = "Add 'initial': the first window starts after it." if kind else "Give its type under 'columns'."
        raise refusal(Code.WINDOW, size.place, f"a window needs {'a start' if kind else 'a typed cursor'}", remedy)
    first, start = _value(initial, kind)
    lower = f"coalesce(mark, {start})"
    bounds: list[tuple[Operator, str]] = [(">", lower), ("<=", _after(lower, size, kind))]
    if until and until.text == "now" and kind != "number":
        bounds.append(("<", "CAST(started AS DATE)" if kind == "date" else "started"))
    elif until:
        last, end = _value(until, kind)
        if last <= first:
            raise refusal(Code.WINDOW, until.place, "'until' is not after 'initial'", "Raise it, or remove it.")
        bounds.append(("<=", end))
    return bounds


def _value(node: Node, kind: str) -> tuple[int, str]:
    """A number that orders it, and its SQL."""
    pattern, example = _FORMS[kind]
    with suppress(ValueError):
        if re.fullmatch(pattern, node.text, re.ASCII):
            if kind == "number":
                return int(node.text), str(int(node.text))
            moment = datetime.fromisoformat(node.text.removesuffix("Z"))
            text = moment.date() if kind == "date" else moment
            return (moment - datetime.min) // datetime.resolution, f"CAST('{text}' AS {kind})"
    raise _unfit(node, f"this is no value of a cursor that is a {kind}", f"Write it as {example}.")


def _after(lower: str, size: Node, kind: str) -> str:
    if kind == "number":
        if not re.fullmatch(r"0*[1-9][0-9]{0,17}", size.text):
            raise _unfit(size, "the window of a number is a whole number above 0", "Write it as 5000.")
        return f"{lower} + {int(size.text)}"
    found = re.fullmatch(r"0*([1-9][0-9]{0,8})(ms|s|m|h|d)", size.text)
    seconds, rest = divmod(int(found[1]) * (1000 * _SECONDS.get(found[2], 0) or 1), 1000) if found else (0, 1)
    if rest or (kind == "date" and seconds % _SECONDS["d"]):
        unit = "days" if kind == "date" else "seconds"
        raise _unfit(size, f"the window of a {kind} is a duration of whole {unit}", "Write it as 7d.")
    end = f"{lower} + INTERVAL {seconds} SECOND"
    return f"CAST({end} AS DATE)" if kind == "date" else end


def _unfit(node: Node, message: str, remedy: str) -> ProjectError:
    return refusal(Code.WINDOW, node.place, message, remedy)
