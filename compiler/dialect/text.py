"""Pieces of a script that are the same in every dialect: comments, quoting and the names that we make up."""

import hashlib
import re
import textwrap
from functools import cache

from ..model import Dataset, File
from ..plan.nodes import CheckNode, Node

# While a script is laid out, users' SQL stands between two marks and has a stand-in for each of its line breaks. So no
# line of theirs is indented or broken, inside a string or anywhere else. None of the three can be in a project's text.
OPEN, CLOSE, USER_NEWLINE = "\ud800", "\ud801", "\0"
STAND_INS = str.maketrans({OPEN: " ", CLOSE: " ", USER_NEWLINE: "\n"})

_LINE_BREAKING = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")
_BLANK_BEFORE_USER = re.compile(f"\n *+(?={USER_NEWLINE})")
_COMMENT_WIDTH = 116


def verbatim(sql: str) -> str:
    return OPEN + sql.replace(OPEN, "").replace(CLOSE, "").replace("\n", USER_NEWLINE) + CLOSE


def as_written(sql: str) -> str:
    """Undoes `verbatim`. A user's query starts a line of its own, so it needs none of ours before it."""
    if not sql.isascii():  # which Python knows without looking
        sql = sql.replace(OPEN, "").replace(CLOSE, "")
    return _BLANK_BEFORE_USER.sub("", sql).replace(USER_NEWLINE, "\n") if USER_NEWLINE in sql else sql


def comment(text: str) -> str:
    return "-- " + (text if text.isprintable() else _LINE_BREAKING.sub(" ", text)).strip()


@cache
def paragraph(text: str) -> str:
    """A comment of as many lines as it needs."""
    line = comment(text)
    if len(line) <= _COMMENT_WIDTH:
        return line
    return "\n".join(textwrap.wrap(line, _COMMENT_WIDTH, subsequent_indent="--   ", break_on_hyphens=False))


def anchor(node: Node) -> str:
    return comment(f"{node.name} ({node.kind}, {node.place.file.path})")


def heading(node: Node) -> str:
    """The comment above a node's SQL: its anchor, then a check's declaration and description."""
    texts = (node.check.declaration, node.check.description) if isinstance(node, CheckNode) else ()
    return "\n".join([anchor(node), *map(paragraph, filter(None, texts))])


def digest(text: str) -> str:
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()[:16]


def unused_tag(tag: str, text: str) -> str:
    """One that can quote the text between dollar signs."""
    while f"${tag}$" in text:
        tag += "_"
    return tag


def dollar_quoted(body: str, tag: str) -> str:
    tag = unused_tag(tag, as_written(body) + "$")
    return f"${tag}${body}${tag}$"


def indent(text: str, width: int) -> str:
    return text.replace("\n", "\n" + " " * width)


def _slug(name: str, length: int) -> str:
    return re.sub(r"[^a-z0-9]+", "_", name.lower())[:length].strip("_")


@cache
def variable(name: str) -> str:
    """For a node's name, one that any engine takes without quotes, whatever its case, and that has at most 52 bytes."""
    if re.fullmatch("check_[a-z0-9_]{1,46}", name):
        return name
    return f"node_{name}" if re.fullmatch("[a-z0-9_]{1,47}", name) else f"node{digest(name)[:10]}_{_slug(name, 37)}"


@cache
def scratch_name(name: str, identity: str) -> str:
    # The digest keeps names apart that agree in their readable part or that an engine would cut.
    return f"sqlassay_{_slug(name, 30)}_{digest(identity)[:10]}"


def scratch(dataset: Dataset) -> str:
    """The name of the table, view or CTE that holds a dataset's rows."""
    origin = dataset.rows if isinstance(dataset.rows, File) else dataset.staged_as
    return scratch_name(dataset.name, f"{dataset.name} {dataset.storage} {origin}")
