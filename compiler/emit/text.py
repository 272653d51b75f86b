"""Pieces of a script that are the same in every dialect: comments, quoting and the names of scratch objects."""

import hashlib
import re
from functools import cache

from ..model import Dataset, File
from ..plan.nodes import Node

# Stands for a line break of the user's while templates indent, so that none is indented inside a string.
USER_NEWLINE = "\0"

_LINE_BREAKING = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")


def protect_newlines(sql: str) -> str:
    return sql.replace("\n", USER_NEWLINE)


def restore_user_newlines(sql: str) -> str:
    """User SQL starts a line of its own, so it needs none of ours before it."""
    return re.sub(f"(?:\n *)?{USER_NEWLINE}", "\n", sql) if USER_NEWLINE in sql else sql


def comment(text: str) -> str:
    return "-- " + _LINE_BREAKING.sub(" ", text).strip()


def anchor(node: Node) -> str:
    return comment(f"{node.name} ({node.kind}, {node.place.file.path})")


def digest(text: str) -> str:
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()[:16]


def dollar_quoted(body: str, tag: str) -> str:
    while f"${tag}$" in body + "$":
        tag += "_"
    return f"${tag}${body}${tag}$"


def indent(text: str, width: int) -> str:
    return text.replace("\n", "\n" + " " * width)


@cache
def scratch_name(name: str, identity: str) -> str:
    # The digest keeps names apart that agree in their readable part or that an engine would cut.
    return f"sqlassay_{re.sub(r'[^a-z0-9]+', '_', name.lower())[:30].strip('_')}_{digest(identity)[:10]}"


def scratch(dataset: Dataset) -> str:
    """The name of the table, view or CTE that holds a dataset's rows."""
    origin = dataset.rows if isinstance(dataset.rows, File) else dataset.staged_as
    return scratch_name(dataset.name, f"{dataset.name} {dataset.storage} {origin}")
