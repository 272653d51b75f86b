"""Joining, cutting and matching text."""

import re
from collections.abc import Iterator
from functools import reduce

from sqlglot import exp

from .idiom import Idiom, Source

_ARRAYS = (exp.Array, exp.ArrayAgg, exp.ArrayUniqueAgg, exp.RegexpSplit)


def readings(node: exp.Expr, source: Source) -> Iterator[Idiom]:
    yield from _joining(node)
    yield from _cutting(node, source)
    yield from _matching(node, source)


def _joining(node: exp.Expr) -> Iterator[Idiom]:
    skips_nulls = bool(node.args.get("coalesce"))
    match node:
        case exp.ConcatWs():
            if any(isinstance(part, _ARRAYS) for part in node.expressions):
                yield Idiom("concat_ws_of_an_array")
            if skips_nulls and node.expressions[1:]:
                separator, *items = node.expressions
                prefixed = [_or_empty(_chain([separator, item])) for item in items]
                yield Idiom("separated_concatenation", all=_chain(prefixed), separator=separator)
        case exp.Concat() if node.expressions and skips_nulls:
            yield Idiom("concat_of_known", all=_chain([_or_empty(exp.cast(part, "text")) for part in node.expressions]))
        case exp.Concat() if node.expressions:
            yield Idiom("concatenation", all=_chain(node.expressions))
        case exp.SHA2():
            if not node.text("length").isdigit():
                yield Idiom("sha2_of_a_computed_length")
            yield Idiom(f"sha2_of_{node.text('length')}_bits")
        case exp.DPipe() if _is_arithmetic(node.left) or _is_arithmetic(node.right):
            yield Idiom("concatenation_of_a_sum")


def _or_empty(text: exp.Expr) -> exp.Expr:
    return exp.Coalesce(this=text.copy(), expressions=[exp.Literal.string("")])


def _chain(items: list[exp.Expr]) -> exp.Expr:
    operands = [exp.paren(i) if isinstance(i, exp.Binary | exp.Predicate | exp.Not) else i.copy() for i in items]
    operands += [exp.Literal.string("")] * (len(items) == 1)
    return reduce(lambda left, right: exp.DPipe(this=left, expression=right), operands)


def _is_arithmetic(node: exp.Expr) -> bool:
    return isinstance(node, exp.Binary) and not isinstance(node, exp.DPipe | exp.Func | exp.Dot)


def _cutting(node: exp.Expr, source: Source) -> Iterator[Idiom]:
    match node:
        case exp.Substring():
            start, length = node.args.get("start"), node.args.get("length")
            if start and start.is_string:
                yield Idiom("substring_by_a_pattern")
            if length and not isinstance(length, exp.Literal):
                yield Idiom("substring_of_signed_length")
            if start and not (start.is_int and start.to_py() > 0):
                # Each dialect has its own idea of a start below 1.
                yield from (Idiom(trait) for trait in source.traits if trait.startswith("substring_"))
        case exp.Left() | exp.Right() if not isinstance(node.expression, exp.Literal):
            yield Idiom(f"{node.key}_of_signed_length")
        case exp.Trim() if not node.expression:
            yield Idiom(f"trim_{node.text('position').lower() or 'both'}_spaces")
        case exp.Trim() if not (node.expression.is_string and len(node.expression.name) == 1):
            yield Idiom("trim_of_several_characters")
        case exp.StrPosition() if node.args.get("position") or node.args.get("occurrence"):
            yield Idiom("search_from_a_position")
        case exp.SplitPart() if isinstance(index := node.args.get("part_index"), exp.Literal) and index.name != "0":
            yield Idiom("nth_part")


def _matching(node: exp.Expr, source: Source) -> Iterator[Idiom]:
    match node:
        case exp.Like() if not isinstance(node.parent, exp.Escape):
            yield _like(node, "\\" if "backslash_escapes_like" in source.traits else "")
        case exp.Escape() if isinstance(node.this, exp.Like):
            yield _like(node.this, node.expression.name)
        case exp.ILike() if not (node.expression.is_string and node.expression.name.isascii()):
            yield Idiom("ilike_beyond_ascii")
        case exp.RegexpLike() | exp.RegexpFullMatch():
            if "start" not in node.meta:  # which only a call has
                yield Idiom("regex_operator")
            if sum(isinstance(argument, exp.Expr) for argument in node.args.values()) > 2:
                yield Idiom("regex_with_options")
            elif node.args.get("full_match"):
                yield Idiom("regexpfullmatch")
        case exp.RegexpReplace():
            if not re.fullmatch(r"'[^\\$]*'", (node.args.get("replacement") or exp.null()).sql()):
                yield Idiom("computed_replacement")
            flags = node.text("modifiers")
            if flags not in ("", "g") or node.args.get("position") or node.args.get("occurrence"):
                yield Idiom("regex_with_options")
            else:
                yield Idiom(
                    "replace_first_match" if node.args.get("single_replace") and not flags else "replace_all_matches"
                )


def _like(like: exp.Like, escape: str) -> Idiom:
    """As a pattern of `*` and `?`, which tells letter cases apart on every engine that has it."""
    negation = "not_" if like.args.get("negate") else ""
    if not like.expression.is_string:
        return Idiom("like_with_a_computed_escape" if escape else f"{negation}like_a_computed_pattern")

    def respell(found: re.Match[str]) -> str:
        character = found[0][-1]
        return {"%": "*", "_": "?"}.get(found[0]) or (f"[{character}]" if character in "*?[" else character)

    escaped = f"{re.escape(escape)}.|" if escape else ""
    glob = re.sub(rf"(?s){escaped}[%_*?[]", respell, like.expression.name)
    return Idiom(f"{negation}like_as_glob", this=like.this, glob=exp.Literal.string(glob))
