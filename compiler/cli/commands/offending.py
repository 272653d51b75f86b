import io
import sys
from argparse import Namespace

from ...wording import counted
from ..console import Exit
from ..flags import Commands, add_command, project_options


def register(commands: Commands) -> None:
    shared = ("path", "--select", "--exclude", "--failed", "--vars", "--env", "--param", "--db")
    parser = add_command(commands, "rows", _rows, "print every offending row of a check, as CSV", *shared)
    parser.add_argument("--out", metavar="FILE", help="write them to a .csv, .parquet, .json or .jsonl file instead")
    parser.add_argument("--limit", type=int, metavar="N", help="stop after so many rows")


def _rows(arguments: Namespace) -> Exit:
    from ...api.offending import QueryError, rows

    if isinstance(sys.stdout, io.TextIOWrapper) and arguments.out is None and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    try:
        count = rows(
            arguments.path,
            out=sys.stdout if arguments.out is None else arguments.out,
            db=arguments.db,
            params=arguments.param,
            limit=arguments.limit,
            **project_options(arguments),
        )
    except QueryError as error:
        print(f"sqlassay: {error}", file=sys.stderr)
        return Exit.FAILED
    if arguments.out is not None:
        print(f"wrote {counted(count, 'row')} to {arguments.out}")
    return Exit.OK
