from argparse import Namespace

from ..console import Exit
from ..flags import Commands, add_command


def register(commands: Commands) -> None:
    parser = add_command(commands, "completion", _completion, "print a script that completes commands in a shell")
    parser.add_argument("shell", choices=["bash", "zsh", "fish", "tcsh"])


def _completion(arguments: Namespace) -> Exit:
    import shtab

    from .. import build_parser

    print(shtab.complete(build_parser(), arguments.shell))
    return Exit.OK
