import sys
from argparse import Namespace

from ...render.faults import faults_document, render_faults
from ...render.terminal import Terminal
from ..console import Exit, print_json
from ..flags import PROJECT, Commands, add_command, add_format, project_options


def register(commands: Commands) -> None:
    parser = add_command(commands, "validate", _validate, "report every fault of the project", *PROJECT, "--dialect")
    add_format(parser, "json", "github", "sarif")


def _validate(arguments: Namespace) -> Exit:
    from ...api.validating import folder_in_repository, validate
    from ...render.annotations import github_annotation, sarif_document

    faults = validate(arguments.path, dialects=arguments.dialect, **project_options(arguments))
    if arguments.format == "json":
        print_json(faults_document(faults))
    elif arguments.format == "sarif":
        print_json(sarif_document(faults, folder_in_repository(arguments.path)))
    elif arguments.format == "github" and faults:
        folder = folder_in_repository(arguments.path)
        print("\n".join(github_annotation(fault, folder) for fault in faults))
    else:
        print(render_faults(faults, Terminal.of(sys.stdout)) if faults else "The project is valid.")
    return Exit.BAD_INPUT if any(fault.severity == "error" for fault in faults) else Exit.OK
