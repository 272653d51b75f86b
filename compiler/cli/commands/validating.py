import sys
from argparse import Namespace

from ...render.faults import faults_document, render_faults
from ...render.terminal import Terminal
from ..console import Exit, print_json
from ..flags import PROJECT, Commands, add_command, add_format, project_options


def register(commands: Commands) -> None:
    parser = add_command(commands, "validate", _validate, "report every fault of the project", *PROJECT, "--dialect")
    add_format(parser, "json")


def _validate(arguments: Namespace) -> Exit:
    from ...api.validating import validate

    faults = validate(arguments.path, dialects=arguments.dialect, **project_options(arguments))
    if arguments.format == "json":
        print_json(faults_document(faults))
    else:
        print(render_faults(faults, Terminal.of(sys.stdout)) if faults else "The project is valid.")
    return Exit.BAD_INPUT if any(fault.severity == "error" for fault in faults) else Exit.OK
