from argparse import Namespace
from pathlib import Path

from ..console import Exit, print_written
from ..flags import Commands, add_command


def register(commands: Commands) -> None:
    add_command(commands, "init", _init, "start a project", "path")
    parser = add_command(commands, "schema", _schema, "write the JSON Schemas, and wire them up for VS Code", "path")
    parser.add_argument("--out", metavar="DIR", help="write the schemas alone, into this folder")


def _init(arguments: Namespace) -> Exit:
    from ...api.starting import init

    print_written(init(arguments.path))
    _print_missing_settings(arguments.path)
    print(f"Try it: sqlassay run {arguments.path}")
    return Exit.OK


def _schema(arguments: Namespace) -> Exit:
    from ...api.starting import schema

    print_written(schema(arguments.path, out=arguments.out))
    if arguments.out is None:
        _print_missing_settings(arguments.path)
    return Exit.OK


def _print_missing_settings(path: str) -> None:
    from ...api.starting import missing_settings
    from ...editor.settings import SETTINGS_FILE

    if setting := missing_settings(path):
        print(f"{Path(path, SETTINGS_FILE)} was left as it is. For help in VS Code, add this to it:\n{setting}")
