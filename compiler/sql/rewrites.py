"""Differences in meaning between dialects that sqlglot translates over in silence."""

from sqlglot import exp


def keep_meaning(tree: exp.Expr, source: str, target: str) -> exp.Expr:
    return tree
