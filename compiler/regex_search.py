"""Other tools look for a regular expression anywhere in a value; `pattern` matches the whole of it."""

import re
from collections.abc import Iterator

_ANYTHING = r"(.|\n)*"
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^]\\])*\]|.", re.DOTALL)


def as_whole_value(regex: str) -> str:
    return "|".join(
        (_ANYTHING * (branch[:1] != ["^"])) + "".join(branch) + (_ANYTHING * (branch[-1:] != ["$"]))
        for branch in _branches(regex)
    )


def _branches(regex: str) -> Iterator[list[str]]:
    branch: list[str] = []
    depth = 0
    for token in _TOKEN.findall(regex):
        depth += (token == "(") - (token == ")")
        if token == "|" and not depth:
            yield branch
            branch = []
        else:
            branch.append(token)
    yield branch
