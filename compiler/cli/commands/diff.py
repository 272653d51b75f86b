import sys
from argparse import Namespace

from ...render.terminal import Terminal
from ..console import Exit, print_json
from ..flags import PROJECT, Commands, add_command, add_format, project_options

_FAILING = {"weakened": 1, "review": 2, "change": 4}  # how many of the ranks, from the worst


def register(commands: Commands) -> None:
    shared = (flag for flag in PROJECT if flag != "path")
    parser = add_command(commands, "diff", _diff, "say what changed, and what it weakens", *shared, "--fail-on-warning")
    parser.add_argument("path", nargs="?", default=".", metavar="OLD", help="a project or a manifest.json")
    parser.add_argument("new", nargs="?", metavar="NEW", help="another; leave it out with --base")
    parser.add_argument("--base", metavar="GIT_REF", help="compare the one plan (default: this folder) with its past")
    parser.add_argument("--dialect", help="the dialect to plan projects for (default: a target of both)")
    parser.add_argument("--fail-on", choices=_FAILING, help="exit 1 on a change of this rank or a worse one")
    add_format(parser, "markdown", "json")


def _diff(arguments: Namespace) -> Exit:
    from ...api.comparing import diff
    from ...compare.changes import RANKS
    from ...render.diff import render_markdown, render_text

    options = project_options(arguments)
    found = diff(arguments.path, arguments.new, base=arguments.base, dialect=arguments.dialect, **options)
    if arguments.format == "json":
        print_json(found.to_dict())
    else:
        print(render_markdown(found) if arguments.format == "markdown" else render_text(found, Terminal.of(sys.stdout)))
    failing = RANKS[: _FAILING.get(arguments.fail_on, 0)]
    return Exit.FAILED if any(change.rank in failing for change in found.changes) else Exit.OK
