"""Lines that a client takes for comments and drops, though the engine would not."""

import re

from ...faults import Code, refusal
from ...sql.query import Query, tokenize

_COMMENT_LINE = re.compile(r"(?<=[\r\n])[\x00-\t\x0b\x0c\x0e- ]*--[^\r\n]*")


def refuse_false_comment_lines(query: Query) -> None:
    lines = list(_COMMENT_LINE.finditer(query.text))
    if not lines:
        return
    tokens = tokenize(query.sql, query.dialect)
    quoted = {
        line.start() for token in tokens for line in _COMMENT_LINE.finditer(query.text, token.start, token.end + 1)
    }
    has_block_comment = "/*" in _COMMENT_LINE.sub("", query.text)
    for line in lines:
        if line.start() in quoted or (has_block_comment and re.search(r"/\*|\*/", line[0])):
            message = "the client would drop this line, which starts with -- inside quotes or a /* comment */"
            raise refusal(
                Code.SQL,
                query.origin.place(line.start()),
                message,
                "Join it to the line before; in a string, write \\n.",
            )
