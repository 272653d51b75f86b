from argparse import Namespace

from ..console import Exit
from ..flags import Commands, add_command, project_options


def register(commands: Commands) -> None:
    summary = "print the query that returns a check's offending rows"
    parser = add_command(
        commands, "sql", _sql, summary, "path", "--select", "--exclude", "--failed", "--vars", "--env", "--param"
    )
    parser.add_argument("--dialect", help="the dialect to write it in (default: the first of 'targets')")


def _sql(arguments: Namespace) -> Exit:
    from ...api.querying import queries
    from ...dialect.text import comment

    found = queries(arguments.path, dialect=arguments.dialect, params=arguments.param, **project_options(arguments))
    # One query is printed bare, as the manifest has it.
    print("\n\n".join(f"{comment(name)}\n{query}" if len(found) > 1 else query for name, query in found.items()))
    return Exit.OK
