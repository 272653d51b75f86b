import sys
from argparse import Namespace

from ...render.terminal import Terminal
from ..console import Exit, print_faults, print_json
from ..flags import PROJECT, Commands, add_command, add_format, project_options


def register(commands: Commands) -> None:
    for name, summary in (("run", "build, check and write"), ("test", "build and check, changing no target")):
        parser = add_command(commands, name, _execute, summary, *PROJECT, "--db", "--fail-on-warning")
        add_format(parser, "json")
        parser.add_argument("--verbose", action="store_true", help="show every node in full, however long that gets")


def _execute(arguments: Namespace) -> Exit:
    from ...api.running import run, test
    from ...render.progress import progress_bar
    from ...render.report import render_report

    function = run if arguments.command == "run" else test
    with progress_bar() as progress:
        report = function(arguments.path, db=arguments.db, progress=progress, **project_options(arguments))
    print_faults(report.warnings)
    if arguments.format == "json":
        print_json(report.to_dict())
    else:
        print(render_report(report, Terminal.of(sys.stdout), arguments.verbose))
    return Exit.OK if report.ok else Exit.FAILED
