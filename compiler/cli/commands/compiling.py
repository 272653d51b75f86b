from argparse import Namespace

from ..console import Exit, print_faults, print_written, shown
from ..flags import PROJECT, Commands, add_command, project_options


def register(commands: Commands) -> None:
    summary = "write run.sql, test.sql and manifest.json"
    parser = add_command(commands, "compile", _compile, summary, *PROJECT, "--dialect", "--fail-on-warning")
    parser.add_argument("--out", metavar="DIR", help="where to write (default: the project's out/)")
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 if the files there are out of date")


def _compile(arguments: Namespace) -> Exit:
    from ...api.compiling import compile

    compiled = compile(arguments.path, dialects=arguments.dialect, **project_options(arguments))
    print_faults(compiled.warnings)
    if not arguments.check:
        print_written(compiled.write(arguments.out))
        return Exit.OK
    stale = compiled.outdated(arguments.out)
    print("\n".join(f"out of date: {shown(path)}" for path in stale) or "The plan is up to date.")
    return Exit.FAILED if stale else Exit.OK
