"""The arguments that several commands take."""

import json
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace, _SubParsersAction
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

from .console import Exit

if TYPE_CHECKING:
    from ..api.compilation import Options

Commands: TypeAlias = "_SubParsersAction[ArgumentParser]"

# A project, and which part of it. `project_options` reads these.
PROJECT = ("path", "--select", "--exclude", "--vars", "--env", "--gate")


def add_command(
    commands: Commands, name: str, handler: Callable[[Namespace], Exit], summary: str, *shared: str
) -> ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
    for flag in shared:
        parser.add_argument(flag, **_SHARED[flag])
    parser.set_defaults(handler=handler, command=name)
    return parser


def add_format(parser: ArgumentParser, *others: str) -> None:
    parser.add_argument("--format", choices=["text", *others], default="text", help="how to print the result")


def project_options(arguments: Namespace) -> "Options":
    return {
        "select": arguments.select,
        "exclude": arguments.exclude,
        "failed": getattr(arguments, "failed", None),
        "vars": arguments.vars,
        "env": arguments.env,
        "gate": getattr(arguments, "gate", False),
        "fail_on_warning": getattr(arguments, "fail_on_warning", False),
        "full_refresh": getattr(arguments, "full_refresh", False),
    }


def _json_object(text: str) -> dict[str, object]:
    try:
        # Numbers stay as written, since they become SQL text.
        value = json.loads(text, parse_float=str, parse_int=str)
        text.encode()
    except (RecursionError, ValueError):
        value = None
    if not isinstance(value, dict):
        raise ArgumentTypeError("""write a JSON object, such as '{"min_amount": 10}'""")
    return value


class _Param(Action):
    def __call__(self, parser: ArgumentParser, arguments: Namespace, text: Any, *_: Any) -> None:
        name, equals, value = text.partition("=")
        if not equals:
            parser.error("argument --param: write NAME=VALUE, such as day=2026-01-31")
        if name in arguments.param:
            parser.error(f"argument --param: {name!r} is given twice")
        arguments.param = {**arguments.param, name: value}


_SHARED: dict[str, dict[str, Any]] = {
    "path": {"nargs": "?", "default": ".", "metavar": "PATH", "help": "the project (default: this folder)"},
    "--select": {"action": "append", "default": [], "metavar": "SELECTOR", "help": "only these nodes"},
    "--exclude": {"action": "append", "default": [], "metavar": "SELECTOR", "help": "not these nodes"},
    "--failed": {"metavar": "REPORT", "help": "only what failed, erred or was skipped in this JSON report"},
    "--param": {"action": _Param, "default": {}, "metavar": "NAME=VALUE", "help": "a parameter's value; repeatable"},
    "--full-refresh": {"action": "store_true", "help": "read incremental sources as on a first run"},
    "--vars": {"type": _json_object, "default": {}, "metavar": "JSON", "help": "override the project's vars"},
    "--env": {"metavar": "NAME", "help": "one of the 'environments' of sqlassay.yml"},
    "--gate": {"action": "store_true", "help": "make every pipeline's checks block its writes"},
    "--fail-on-warning": {"action": "store_true", "help": "fail the run if a node warns; its writes still land"},
    "--dialect": {"action": "append", "default": [], "help": "a dialect to emit, in place of 'targets'; repeatable"},
    "--db": {"help": "a DuckDB or SQLite file, or a database's URL (default: $SQLASSAY_DB, else DuckDB in memory)"},
}
