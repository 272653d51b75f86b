"""Table files that we write for people to keep: tidy YAML whose values read back as what they were."""

import os
import re
import sys
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any

import yaml

from .faults import UsageError
from .names import Namer
from .read.pz_template import escaped
from .wording import printable

WIDTH = 120

Scalar = str | bool | int | Decimal
Value = Scalar | Sequence[Scalar] | Mapping[str, Sequence[Scalar]]

# Text that starts with a letter is no number, date or time in any version of YAML.
_PLAIN_IN_BRACKETS = re.compile(r"[^\W\d][\w ./()-]*(?<! )|[0-9]+(ms|[smhd])|[0-9.]+%")
_PLAIN_ON_ITS_LINE = re.compile(r"(?:[^\W\d]|\()(?:(?!: | #).)*(?<![ :])|[0-9.]+%")
_WORDS = {"true", "false", "null", "yes", "no", "on", "off", "y", "n"}
_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")


@dataclass(frozen=True)
class DraftCheck:
    kind: str
    options: Mapping[str, Value]
    comment: str = ""


@dataclass(frozen=True)
class Draft:
    subject: Mapping[str, Value]  # `table` or `file`, and `tags`
    checks: Sequence[DraftCheck]
    header: Sequence[str] = ()
    footer: Sequence[str] = ()
    types: Mapping[str, str] = field(default_factory=dict)  # by column

    def render(self) -> tuple[str, list[int]]:
        """The file's text, and the line on which each check starts."""
        lines = [*_comments(self.header, ""), *mapping_lines(self.subject), *_type_lines(self.types)]
        lines += ["checks:"] * bool(self.checks)
        starts: list[int] = []
        for check in self.checks:
            if check.comment:
                lines += [""] * bool(starts) + list(_comments([check.comment], "  "))
            starts.append(len(lines) + 1)
            lines += _check_lines(check)
        if self.footer:
            lines += ["", *_comments(self.footer, "")]
        return "\n".join(lines) + "\n", starts


def _comments(paragraphs: Iterable[str], indent: str) -> Iterator[str]:
    for paragraph in paragraphs:
        words = printable(" ".join(paragraph.split()))
        for line in textwrap.wrap(words, WIDTH - len(indent) - 2, break_long_words=False, break_on_hyphens=False):
            yield f"{indent}# {line}"


def _type_lines(types: Mapping[str, str]) -> list[str]:
    """A key cannot be escaped, so a column whose name looks like a tag stays undeclared."""
    entries = [f"{_inline(column)}: {_inline(kind)}" for column, kind in types.items() if escaped(column) == column]
    line = f"types: {{ {', '.join(entries)} }}"
    return [line] * bool(entries) if len(line) <= WIDTH else ["types: {", *_filled(entries, "  "), "}"]


def _check_lines(check: DraftCheck) -> list[str]:
    if list(check.options) == ["columns"]:
        return _entry(f"  - {check.kind}: ", check.options["columns"], "      ")
    line = f"  - {check.kind}: {_braced(check.options)}"
    if len(line) <= WIDTH and ("sql" not in check.options or check.kind == "metric"):
        return [line]
    return [f"  - {check.kind}:", *mapping_lines(check.options, "      ")]


def mapping_lines(mapping: Mapping[str, Value], indent: str = "") -> list[str]:
    return [line for key, value in mapping.items() for line in _entry(f"{indent}{key}: ", value, indent + "  ")]


def _entry(head: str, value: Value, indent: str) -> list[str]:
    if isinstance(value, str):
        value = escaped(value)
        parts = value.split("\n")
        if len(parts) > 1 and value == value.strip() and value.replace("\t", "").replace("\n", "").isprintable():
            return [head + "|-", *(indent + part if part else "" for part in parts)]
        return [head + _text(value, _PLAIN_ON_ITS_LINE)]
    if not isinstance(value, Sequence) or len(head + _inline(value)) <= WIDTH:
        return [head + _inline(value)]
    return [head + "[", *_filled(map(_inline, value), indent), indent[:-2] + "]"]


def _filled(items: Iterable[str], indent: str) -> list[str]:
    lines: list[str] = []
    for item in items:
        if not lines or len(lines[-1]) + len(item) + 2 > WIDTH:
            lines.append(indent[:-1])
        lines[-1] += f" {item},"
    return lines


def _braced(mapping: Mapping[str, Value]) -> str:
    return f"{{ {', '.join(f'{key}: {_inline(value)}' for key, value in mapping.items())} }}"


def _inline(value: Value) -> str:
    if isinstance(value, Mapping):
        return _braced(value)
    if isinstance(value, str):
        return _text(escaped(value), _PLAIN_IN_BRACKETS)
    if isinstance(value, Sequence):
        return f"[{', '.join(map(_inline, value))}]"
    return f"{value:f}" if isinstance(value, Decimal) else str(value).lower()


def _text(text: str, plain: re.Pattern[str]) -> str:
    if text.isprintable():
        if plain.fullmatch(text) and text.lower() not in _WORDS:
            return text
        if "'" not in text or '"' in text or "\\" in text:
            return "'" + text.replace("'", "''") + "'"
    unlimited: Any = float("inf")
    return yaml.dump(text, default_style='"', allow_unicode=True, width=unlimited).rstrip("\n")


def draft_paths(names: Iterable[str]) -> list[str]:
    """A file under checks/ for each name, which any file system can hold."""
    stems = Namer(fold=str.casefold)
    return [f"checks/{stems.claim(_stem(name))}.yml" for name in names]


def _stem(name: str) -> str:
    safe, encoding = re.sub(r"[^\w.-]+", "_", unicodedata.normalize("NFC", name)), sys.getfilesystemencoding()
    stem = safe.encode(encoding, "ignore")[:200].decode(encoding, "ignore").strip(".")
    return "_" + stem if not stem or _DEVICE.match(stem) else stem


def check_name(text: str) -> str:
    """The nearest that a check's `name` allows."""
    name = re.sub(r"[^a-z0-9_]+", "_", text.lower()).strip("_")
    return name if name[:1].isalpha() else f"test_{name}".rstrip("_")


def refuse_to_replace(names: Iterable[str], folder: Path) -> None:
    if taken := [name for name in names if os.path.lexists(folder / name)]:
        others = f", and {len(taken) - 1} more of its files do" if len(taken) > 1 else ""
        raise UsageError(
            f"{folder / taken[0]} exists already{others}. Use --force to replace, or choose another --out."
        )
