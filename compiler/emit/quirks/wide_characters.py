"""Characters beyond U+FFFF, which a client that counts UTF-16 units may trip on."""

import re

from sqlglot.tokenizer_core import TokenType

from ...faults import Code, refusal
from ...sql.query import Query, tokenize
from ...sql.text import Edit

_WIDE = re.compile(r"(\\.)|[\U00010000-\U0010ffff]", re.DOTALL)


def without_wide_characters(query: Query, escape: str) -> Query:
    """In a string each is escaped, and in a comment it becomes `?`."""
    if max(query.text) <= "\uffff":
        return query
    sql = query.sql
    edits, position = [], 0
    for token in tokenize(sql, query.dialect):
        edits += [Edit(at, at + 1, "?") for at in range(position, token.start) if query.text[at] > "\uffff"]
        position = token.end + 1
        text = query.text[token.start : position]
        if token.token_type == TokenType.STRING:
            text = _WIDE.sub(lambda found: found[1] or escape.format(ord(found[0])), text)
            edits.append(Edit(token.start, position, text))
        if max(text, default="") > "\uffff":
            message = "the client cannot read past a character beyond U+FFFF, and this one cannot be escaped"
            raise refusal(Code.SQL, sql.place(token.start), message, "Use it only in a plain string.")
    return query.edited(edits)
