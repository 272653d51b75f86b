"""Casts. Engines differ on whether one rounds, cuts or errs."""

import re
from collections.abc import Iterator

from sqlglot import exp

from ..kinds import TIMES, kind_of
from .idiom import Idiom, Source

_NEVER_FRACTIONAL = (exp.Predicate, exp.Connector, exp.Boolean, exp.Null, exp.Count, exp.Concat, exp.TimeToStr)
_KEEP_INTEGERS = (exp.Paren, exp.Neg, exp.Add, exp.Sub, exp.Mul)
_SURE_DAY = re.compile(r"\d{4}-((0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])|12-31)")


def readings(node: exp.Expr, source: Source) -> Iterator[Idiom]:
    if not isinstance(node, exp.Cast):
        return
    kind, value, sizes = kind_of(node), node.this.unnest(), node.to.expressions
    cast = "try_cast" if isinstance(node, exp.TryCast) else "cast"
    if isinstance(value, exp.Null):
        yield Idiom("cast_of_null")
    if kind in TIMES and value.is_string and _SURE_DAY.fullmatch(value.name):
        yield Idiom(f"day_as_{kind}")

    if kind == "integer" and "truncating_cast" in source.traits:
        is_whole = _is_integer(value) or isinstance(value, _NEVER_FRACTIONAL)
        is_whole = is_whole or (value.is_string and value.name.isdigit())
        yield Idiom(f"{cast}_of_a_whole_number" if is_whole else f"truncating_{cast}")
    elif kind == "decimal" and sizes:
        yield Idiom(f"{cast}_to_scale", scale=exp.Literal.number(sizes[1].name if sizes[1:] else 0))
    elif kind == "decimal" and cast == "cast" and "unbounded_decimal" in source.traits:
        yield Idiom("unbounded_decimal")
    elif kind == "text" and sizes and "cutting_cast" in source.traits:
        yield Idiom("cutting_cast")
    elif kind in ("integer", "text", "float") or (kind and kind != "decimal" and not sizes):
        yield Idiom(f"{cast}_to_{node.to.this.name.lower()}")
        yield Idiom(f"{cast}_to_{kind}")
    else:
        yield Idiom(f"{cast}_to_another_type")

    if cast == "try_cast":
        yield Idiom(cast)


def _is_integer(value: exp.Expr) -> bool:
    parts = value.walk(prune=lambda part: not isinstance(part, _KEEP_INTEGERS))
    return all(isinstance(part, _KEEP_INTEGERS) or part.is_int or kind_of(part) == "integer" for part in parts)
