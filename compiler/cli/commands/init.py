from argparse import Namespace

from ..console import Exit, print_written
from ..flags import Commands, add_command


def register(commands: Commands) -> None:
    add_command(commands, "init", _init, "start a project", "path")


def _init(arguments: Namespace) -> Exit:
    from ...api.starting import init

    print_written(init(arguments.path))
    print(f"Try it: sqlassay run {arguments.path}")
    return Exit.OK
