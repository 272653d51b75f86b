"""Regular expressions: accept what means the same on every engine, and spell it so that each reads it alike.

Engines differ on what `\\d`, `\\w`, `\\s` and `.` match, so these become plain classes. A pattern matches a whole
value, so anchors at its ends and lazy quantifiers change nothing, and are dropped.
"""

import re
from collections.abc import Iterator

from ..faults import Code, ProjectError, refusal
from .yaml_tree import Node

# The lowest limits among the engines: of one count, and of nested counts multiplied.
MAX_COUNT = 255
MAX_NESTED_COUNT = 1000
MAX_DEPTH = 50

_CLASSES = {"d": "0-9", "w": "0-9A-Z_a-z", "s": " \t\n\r\f\v"}
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}
_QUANTIFIER = re.compile(r"(?:[*+?]|\{([0-9]{1,9})(?:,([0-9]{0,9}))?\})(\??)")
_HEX_ESCAPE = re.compile(r"x(?!00)[0-9a-fA-F]{2}|u(?!0000|[dD][89a-fA-F])[0-9a-fA-F]{4}")
_SUPPORTED = "Use literals, '.', [classes], \\d \\w \\s, (groups), | and the quantifiers * + ? {m,n}."


def portable_regex(node: Node) -> str:
    return _Parser(node).whole()


class _Parser:
    def __init__(self, node: Node) -> None:
        self._node, self._text, self._at = node, node.text, 0

    def _refuse(self, problem: str, suggestion: str = _SUPPORTED) -> ProjectError:
        message = f"the regular expression {problem}, near character {min(self._at + 1, len(self._text))}"
        return refusal(Code.CHECK, self._node.place, message, suggestion)

    def _take(self, text: str) -> bool:
        found = self._text.startswith(text, self._at)
        self._at += len(text) * found
        return found

    def _ends_branch(self) -> bool:
        return self._text[self._at : self._at + 1] in ("", "|", ")")

    def whole(self) -> str:
        regex, _ = self._alternatives(0)
        if self._at < len(self._text):
            raise self._refuse("closes a group that is not open", "Write \\) for a bracket.")
        return regex

    def _alternatives(self, depth: int) -> tuple[str, int]:
        """With the highest product of nested counts."""
        if depth > MAX_DEPTH:
            raise self._refuse(f"nests more than {MAX_DEPTH} deep", "Flatten it.")
        branches = [list(self._branch(depth))]
        while self._take("|"):
            branches.append(list(self._branch(depth)))
        weight = max((weight for branch in branches for _, weight in branch), default=1)
        return "|".join("".join(text for text, _ in branch) for branch in branches), weight

    def _branch(self, depth: int) -> Iterator[tuple[str, int]]:
        if not depth:
            self._take("^")
        while not self._ends_branch():
            if not depth and self._text[self._at : self._at + 2] in ("$", "$|"):
                self._at += 1
                return
            yield self._quantified(*self._atom(depth))

    def _quantified(self, atom: str, weight: int) -> tuple[str, int]:
        found = _QUANTIFIER.match(self._text, self._at)
        if not found:
            return atom, weight
        counts = [int(count) for count in found.group(1, 2) if count]
        weight *= max([1, *counts])
        if counts != sorted(counts):
            raise self._refuse("has a count whose minimum is above its maximum", "Swap them.")
        if max(counts, default=0) > MAX_COUNT or weight > MAX_NESTED_COUNT:
            problem = f"counts above {MAX_COUNT}, or above {MAX_NESTED_COUNT} with nested counts multiplied"
            raise self._refuse(problem, "Use + or *, and a 'length' check.")
        self._at = found.end()
        return atom + re.sub(r"\b0+(?=\d)", "", self._text[found.start() : found.start(3)]), weight

    def _atom(self, depth: int) -> tuple[str, int]:
        if self._take("("):
            if not self._take("?:") and self._text.startswith("?", self._at):
                raise self._refuse("has a flag, a look-around or a named group, on which engines differ")
            inside, weight = self._alternatives(depth + 1)
            if not self._take(")"):
                raise self._refuse("never closes a group", "Add ')', or write \\( for a bracket.")
            return f"({inside})", weight
        if self._take("["):
            return self._class(), 1
        if self._take("."):
            return "[^\n]", 1
        if letter := self._shorthand():
            return f"[{'^' * letter.isupper()}{_CLASSES[letter.lower()]}]", 1
        symbol = self._text[self._at]
        if symbol in "^$":
            raise self._refuse("has an anchor inside it", "Remove it: the whole value must match anyway.")
        if symbol in "*+?{":
            raise self._refuse(f"has a '{symbol}' that repeats nothing", f"Write \\{symbol} for the character.")
        return _escaped(self._character(), r"\.[]{}()*+?|^$"), 1

    def _shorthand(self) -> str | None:
        return next((letter for letter in "dwsDWS" if self._take("\\" + letter)), None)

    def _character(self) -> str:
        is_escaped = self._take("\\")
        if self._at == len(self._text):
            raise self._refuse("ends too soon", "Close the class with ']', or write \\\\ for a backslash.")
        if is_escaped and (code := _HEX_ESCAPE.match(self._text, self._at)):
            self._at = code.end()
            return chr(int(code[0][1:], 16))
        character = self._text[self._at]
        if is_escaped and character not in _CONTROLS and (character.isalnum() or character in "<>"):
            raise self._refuse(f"has \\{character}, on which engines differ")
        self._at += 1
        return _CONTROLS.get(character, character) if is_escaped else character

    def _class(self) -> str:
        opening = "[^" if self._take("^") else "["
        members: list[str] = []
        while not (members and self._take("]")):
            if self._text.startswith(("[:", "[=", "[.", "&&"), self._at):
                raise self._refuse("has a named class or a set operation, on which engines differ")
            if letter := self._shorthand():
                if letter.isupper():
                    raise self._refuse(f"has \\{letter} inside a class, on which engines differ")
                members.append(_CLASSES[letter])
                continue
            ends = [self._character()]
            if not self._text.startswith("-]", self._at) and self._take("-"):
                ends.append(self._character())
            if ends != sorted(ends):
                raise self._refuse("has a range that runs backwards", "Swap its ends, or write \\- for a hyphen.")
            members.append("-".join(_escaped(end, r"\[]^-&:${}") for end in ends))
        return f"{opening}{''.join(members)}]"


def _escaped(character: str, special: str) -> str:
    return "\\" * (character in special) + character
