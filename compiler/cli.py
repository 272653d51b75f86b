"""The `sqlassay` command: a thin layer over the API."""

import argparse
import gc
import io
import json
import os
import sys
from collections.abc import Sequence
from dataclasses import asdict
from enum import IntEnum
from pathlib import Path
from typing import Any

from . import api
from .faults import Fault, ProjectError, UnreachableError, UsageError
from .render.faults import faults_document, render_faults
from .render.progress import progress_bar
from .render.report import render_report
from .render.terminal import Terminal, printable


class Exit(IntEnum):
    OK = 0
    FAILED = 1
    BAD_INPUT = 2
    UNREACHABLE = 3
    INTERRUPTED = 130
    PIPE_CLOSED = 141


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    arguments = build_parser().parse_args(argv)
    if argv is None:
        gc.disable()  # the process is short, and sweeping its syntax trees costs a fifth of a large compile
    try:
        code: int = arguments.handler(arguments)
        sys.stdout.flush()
        return code
    except ProjectError as error:
        _print_faults(error.faults)
        return Exit.BAD_INPUT
    except (UsageError, UnreachableError) as error:
        print(f"sqlassay: {error}", file=sys.stderr)
        return Exit.BAD_INPUT if isinstance(error, UsageError) else Exit.UNREACHABLE
    except KeyboardInterrupt:
        print("sqlassay: interrupted", file=sys.stderr)
        return Exit.INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Exit.PIPE_CLOSED
    except OSError as error:
        print(f"sqlassay: {error}", file=sys.stderr)
        return Exit.BAD_INPUT


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sqlassay", description="Compile data-quality checks into a SQL script that any stock client can run."
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, handler: Any, summary: str, *flags: str) -> None:
        sub = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        sub.add_argument("path", nargs="?", default=".", metavar="PATH", help="the project (default: this folder)")
        for flag in flags:
            sub.add_argument(flag, **_FLAGS[flag])
        sub.set_defaults(handler=handler, command=name)

    project = ("--select", "--exclude", "--vars", "--gate")
    running = ("--db", "--format", "--verbose", "--fail-on-warning", *project)
    compiling = ("--dialect", "--out", "--check", "--fail-on-warning", *project)
    command("compile", _compile, "write run.sql, test.sql and manifest.json", *compiling)
    command("run", _execute, "build, check and write", *running)
    command("test", _execute, "build and check, changing no target", *running)
    command("validate", _validate, "report every fault of the project", "--dialect", "--format", *project)
    command("ls", _ls, "list the nodes in execution order", "--format", *project)
    command("init", _init, "start a project")
    return parser


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any) -> None:
        from importlib.metadata import version  # slow to import

        print("sqlassay", version("sqlassay"))
        parser.exit()


def _json_object(text: str) -> dict[str, object]:
    try:
        # Numbers stay as written, since they become SQL text.
        value = json.loads(text, parse_float=str, parse_int=str)
        text.encode()
    except (RecursionError, ValueError):
        value = None
    if not isinstance(value, dict):
        raise argparse.ArgumentTypeError("""write a JSON object, such as '{"min_amount": 10}'""")
    return value


_FLAGS: dict[str, dict[str, Any]] = {
    "--select": {"action": "append", "default": [], "metavar": "SELECTOR", "help": "only these nodes"},
    "--exclude": {"action": "append", "default": [], "metavar": "SELECTOR", "help": "not these nodes"},
    "--vars": {"type": _json_object, "default": {}, "metavar": "JSON", "help": "override the vars of project.yml"},
    "--gate": {"action": "store_true", "help": "make every pipeline's checks block its writes"},
    "--fail-on-warning": {"action": "store_true", "help": "fail the run if a node warns; its writes still land"},
    "--dialect": {"action": "append", "default": [], "help": "a dialect to emit, in place of 'targets'; repeatable"},
    "--out": {"metavar": "DIR", "help": "where to write (default: the project's out/)"},
    "--check": {"action": "store_true", "help": "write nothing; exit 1 if the files there are out of date"},
    "--db": {"help": "a DuckDB file or a postgresql:// URL (default: $SQLASSAY_DB, else DuckDB in memory)"},
    "--format": {"choices": ["text", "json"], "default": "text", "help": "how to print the result"},
    "--verbose": {"action": "store_true", "help": "show every node in full, however long the report gets"},
}


def _options(arguments: argparse.Namespace) -> api.Options:
    return {
        "select": arguments.select,
        "exclude": arguments.exclude,
        "vars": arguments.vars,
        "gate": arguments.gate,
        "fail_on_warning": getattr(arguments, "fail_on_warning", False),
    }


def _print_faults(faults: Sequence[Fault]) -> None:
    if faults:
        print(render_faults(faults, Terminal.of(sys.stderr)), file=sys.stderr)


def _print_json(document: object) -> None:
    print(json.dumps(document, indent=2, ensure_ascii=(sys.stdout.encoding or "").lower() != "utf-8"))


def _shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _compile(arguments: argparse.Namespace) -> Exit:
    compiled = api.compile(arguments.path, dialects=arguments.dialect, **_options(arguments))
    _print_faults(compiled.warnings)
    if not arguments.check:
        print("\n".join(f"wrote {_shown(path)}" for path in compiled.write(arguments.out)))
        return Exit.OK
    stale = compiled.outdated(arguments.out)
    print("\n".join(f"out of date: {_shown(path)}" for path in stale) or "The plan is up to date.")
    return Exit.FAILED if stale else Exit.OK


def _execute(arguments: argparse.Namespace) -> Exit:
    function = api.run if arguments.command == "run" else api.test
    with progress_bar() as progress:
        report = function(arguments.path, db=arguments.db, progress=progress, **_options(arguments))
    _print_faults(report.warnings)
    if arguments.format == "json":
        _print_json(report.to_dict())
    else:
        print(render_report(report, Terminal.of(sys.stdout), arguments.verbose))
    return Exit.OK if report.ok else Exit.FAILED


def _validate(arguments: argparse.Namespace) -> Exit:
    faults = api.validate(arguments.path, dialects=arguments.dialect, **_options(arguments))
    if arguments.format == "json":
        _print_json(faults_document(faults))
    else:
        print(render_faults(faults, Terminal.of(sys.stdout)) if faults else "The project is valid.")
    return Exit.BAD_INPUT if any(fault.severity == "error" for fault in faults) else Exit.OK


def _ls(arguments: argparse.Namespace) -> Exit:
    nodes = api.ls(arguments.path, **_options(arguments))
    if arguments.format == "json":
        _print_json({"version": 1, "nodes": [asdict(node) for node in nodes]})
        return Exit.OK
    width = min(max(len(node.name) for node in nodes), 60)
    print("\n".join(printable(f"{node.kind}  {node.name.ljust(width)}  {node.file}") for node in nodes))
    return Exit.OK


def _init(arguments: argparse.Namespace) -> Exit:
    print("\n".join(f"wrote {_shown(path)}" for path in api.init(arguments.path)))
    print(f"Try it: sqlassay run {arguments.path}")
    return Exit.OK
