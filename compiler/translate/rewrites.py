"""Small changes to a syntax tree that keep its meaning in a dialect with other traits."""

import re
from collections.abc import Set

from sqlglot import exp

from ..names import Name
from .vocabulary import Vocabulary


def adapt(node: exp.Expr, source: Set[str], target: Vocabulary) -> None:
    """Change one node in place. `source` holds the traits of the dialect that it is written in."""
    lost = source - target.traits
    gained = target.traits - source
    match node:
        case exp.Identifier() if not node.quoted and node.name.lower() in target.reserved_words:
            # Unquoted, a column named `user` would turn into the session's user.
            node.set("this", node.name.upper() if "folds_to_upper" in target.traits else node.name.lower())
            node.set("quoted", True)
        case exp.Like() if "like_ignores_case" in lost:
            folding = exp.ILike(**node.args)
            adapt(node.replace(folding), source, target)
        case exp.Select() if (
            "having_needs_aggregate" in gained and node.args.get("having") and not node.args.get("group")
        ):
            _aggregate_first_item(node)
        case exp.Values() if "values_have_numbered_columns" in gained and node.alias_column_names:
            _name_values(node)
        case exp.Like() | exp.ILike() if "like_always_escapes" in gained and "backslash_escapes_like" not in source:
            _double_backslashes(node)
        case exp.Like() | exp.ILike() if "backslash_escapes_like" in lost | gained:
            _state_escape(node, "\\" if "backslash_escapes_like" in source else "")
        case exp.RegexpLike() | exp.RegexpReplace() | exp.RegexpExtract() | exp.RegexpSplit():
            _respell_regex(node, lost, gained)
        case exp.Bracket() if isinstance(node.this, exp.Func | exp.Subquery) and not isinstance(node.this, exp.Array):
            node.set("this", exp.paren(node.this))
        case exp.Lag() | exp.Lead() | exp.NthValue() if "missing_row_is_a_default" in gained:
            node.set("this", exp.Anonymous(this="toNullable", expressions=[node.this]))
        case exp.Select() if "no_group_by_all" in gained and node.args.get("group"):
            list_groups(node, node.args["group"])
        case exp.Subquery() if "subqueries_need_aliases" in gained and not node.alias:
            if isinstance(node.parent, exp.From | exp.Join) and isinstance(node.this, exp.Query):
                node.set(
                    "alias",
                    exp.TableAlias(this=exp.to_identifier(f"subquery_{node.parent.index or 0}_{node.parent.key}")),
                )


def fold_quoted(name: exp.Identifier, case: str) -> None:
    """For quotes that ignore letter case. They stay, since the name may be a keyword; engines fold ASCII alone."""
    if name.quoted and Name(name.name).is_plain:
        name.set("this", re.sub(r"[a-zA-Z]+", lambda run: getattr(run[0], case)(), name.name))


def _may_hold_backslash(like: exp.Expr) -> bool:
    pattern = like.expression
    return not isinstance(like.parent, exp.Escape) and (not pattern.is_string or "\\" in pattern.name)


def _double_backslashes(like: exp.Expr) -> None:
    if _may_hold_backslash(like):
        one, two = exp.Literal.string("\\"), exp.Literal.string("\\\\")
        like.set("expression", exp.Replace(this=like.expression, expression=one, replacement=two))


def _state_escape(like: exp.Expr, escape: str) -> None:
    if _may_hold_backslash(like):
        stated = exp.Escape(expression=exp.Literal.string(escape))
        like.replace(stated)
        stated.set("this", like)


def _respell_regex(call: exp.Expr, lost: Set[str], gained: Set[str]) -> None:
    pattern, replacement = call.args.get("expression"), call.args.get("replacement")
    if pattern and pattern.is_string and "word_boundary_is_y" in lost | gained:
        spelling = {"b": "y", "B": "Y"} if "word_boundary_is_y" in gained else {"y": "b", "Y": "B"}
        pattern.set("this", re.sub(r"\\(.)", lambda found: "\\" + spelling.get(found[1], found[1]), pattern.name))
    if replacement and replacement.is_string and "dollar_backreferences" in lost:
        replacement.set("this", re.sub(r"\$(\d)|\\(.)", _backreference, replacement.name))


def _backreference(found: re.Match[str]) -> str:
    return f"\\{found[1]}" if found[1] else found[2].replace("\\", "\\\\")


def _aggregate_first_item(select: exp.Select) -> None:
    if not any(item.find(exp.AggFunc) for item in select.selects):
        value = select.selects[0].unalias()
        value.replace(exp.case().when(exp.Count(this=exp.Star()) >= 0, value))


def _name_values(values: exp.Values) -> None:
    alias = values.args["alias"].pop()
    items = (exp.column(f"column{number}").as_(name) for number, name in enumerate(alias.columns, 1))
    values.replace(exp.select(*items).from_(values.copy()).subquery(alias.this))


def list_groups(select: exp.Select, group: exp.Group) -> None:
    """GROUP BY ALL, as the positions of the items that read a column outside any aggregate."""
    if not group.args.get("all") or group.expressions or select.is_star:
        return
    items = enumerate(select.selects, 1)
    positions = [index for index, item in items if item.find(exp.Column) and not item.find(exp.AggFunc, exp.Window)]
    select.set("group", exp.Group(expressions=list(map(exp.Literal.number, positions))) if positions else None)


def moves_nulls(term: exp.Expr) -> bool:
    """Whether a term of ORDER BY wants NULL anywhere but where the least value goes."""
    return bool(term.args.get("nulls_first")) == bool(term.args.get("desc"))


def order_nulls(terms: list[exp.Expr]) -> list[exp.Expr]:
    """For an engine whose NULL is the least value, so that any other place for it takes a term of its own."""
    result: list[exp.Expr] = []
    for term in terms:
        descends = bool(term.args.get("desc"))
        if moves_nulls(term):
            is_null = exp.case().when(term.this.is_(exp.Null()), "1").else_("0")
            result.append(exp.Ordered(this=is_null, desc=descends, nulls_first=not descends))
            term.set("nulls_first", not descends)
        result.append(term)
    return result
