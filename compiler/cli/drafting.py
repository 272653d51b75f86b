"""What the commands that write table files share."""

from argparse import ArgumentParser
from collections.abc import Mapping, Sequence
from pathlib import Path

from .console import print_written


def add_output(parser: ArgumentParser) -> None:
    parser.add_argument("--out", default=".", metavar="DIR", help="the project that gets them (default: this folder)")
    parser.add_argument("--force", action="store_true", help="replace table files that exist")
    parser.add_argument("--dry-run", action="store_true", help="print the files, and write nothing")


def print_drafts(files: Mapping[str, str], written: Sequence[Path]) -> None:
    if written:
        print_written(written)
    elif files:
        print("\n".join(f"# {name}\n{text}" for name, text in files.items()))
