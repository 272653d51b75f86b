from argparse import Namespace

from ...wording import counted, printable
from ..console import Exit, print_json
from ..drafting import add_output, print_drafts
from ..flags import Commands, add_command, add_format


def register(commands: Commands) -> None:
    summary = "convert another tool's tests into table files"
    tools = commands.add_parser("import", help=summary, description=summary).add_subparsers(
        required=True, metavar="TOOL"
    )
    parser = add_command(
        tools, "dbt", _import_dbt, "convert the tests of a dbt project or property file", "path", "--vars"
    )
    parser.add_argument("--dialect", help="that of the project's SQL (default: from dbt's manifest, else duckdb)")
    parser.add_argument("--schema", help="the schema of dbt's target, for a project without a manifest")
    add_output(parser)
    add_format(parser, "json")


def _import_dbt(arguments: Namespace) -> Exit:
    from ...api.importing import import_dbt

    options = {key: getattr(arguments, key) for key in ("out", "dialect", "schema", "vars", "force", "dry_run")}
    imported = import_dbt(arguments.path, **options)
    if arguments.format == "json":
        print_json(imported.to_dict())
        return Exit.OK
    print_drafts(imported.files, imported.written)
    for test in sorted(imported.not_converted, key=lambda test: (not test.disabled, test.file, test.line)):
        subject = f" on {test.subject}" if test.subject else ""
        print(printable(f"{test.file}:{test.line}: not converted: {test.test}{subject}: {test.reason}"))
    for note in imported.notes:
        print(printable(f"note: {note}"))
    for kind in sorted({test.kind for test in imported.tests}, key=lambda kind: (kind == "test", kind)):
        tests = [test for test in imported.tests if test.kind == kind]
        converted, disabled = sum(test.converted for test in tests), sum(test.disabled for test in tests)
        total = counted(len(tests), f"{kind} rule" if kind == "source freshness" else kind)
        aside = f" ({disabled:,} of them disabled in dbt)" if disabled else ""
        print(f"{total}: {converted:,} converted, {len(tests) - converted:,} not converted{aside}")
    return Exit.OK
