"""sqlassay beside Soda, SQLMesh and dbt: whole-process time and peak memory on the same work.

Each tool is installed in an environment of its own, all on one DuckDB version, and all must agree on every verdict.
"""

import argparse
import sys
from pathlib import Path

from chart import chart
from timing import Command, median_runs, scratch
from tools import ROOT, Dbt, Soda, Sqlassay, SQLMesh
from workload import THIRTY, create_table


def checking(tools, rows, dirty, postgres=None):
    with scratch(postgres) as database:
        if postgres:
            database.execute(f"{create_table(rows, dirty)}; VACUUM ANALYZE sales")
        else:  # by the version that will read it
            program = "import duckdb, sys; duckdb.connect(sys.argv[1]).execute(sys.argv[2]).close()"
            Command([tools[0].program("python"), "-c", program, database.url, create_table(rows, dirty)], ROOT).run()
        commands = {tool.name: tool.checking(database, dirty) for tool in tools}
        runs = median_runs(commands)
        expected = {check.name: dirty and check.kind not in ("row_count", "freshness") for check in THIRTY}
        for tool in tools:
            found = tool.verdicts(runs[tool.name], commands[tool.name].cwd)
            if found != expected:
                wrong = [name for name in expected if found.get(name) != expected[name]]
                sys.exit(f"{tool.name} disagrees on {wrong}:\n{runs[tool.name].output[-3000:]}")
        return runs


def compiling(tools, count):
    names = [f"p{number}" for number in range(count)]
    with scratch() as database:
        commands = {tool.name: tool.compiling(database.folder / tool.name, names) for tool in tools}
        # A peer takes minutes on a large project, so it gets one run.
        ours = median_runs({tools[0].name: commands.pop(tools[0].name)})
        return ours | (median_runs(commands) if count < 100 else median_runs(commands, rounds=1, warm_up=False))


def helping(tools):
    return median_runs({tool.name: Command([tool.program(tool.name.lower()), "--help"], ROOT) for tool in tools}, 9)


def row(title, runs):
    ours = runs["sqlassay"]
    cells = {name: f"{run.seconds:.2f} s, {run.megabytes:,.0f} MB" for name, run in runs.items()}
    ratios = {name: f" (**{run.seconds / ours.seconds:.1f}x**)" for name, run in runs.items() if run is not ours}
    return f"| {title} | " + " | ".join(cells.get(name, "") + ratios.get(name, "") for name in COLUMNS) + " |"


COLUMNS = ("sqlassay", "Soda", "SQLMesh", "dbt")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", metavar="URL", help="a server on which to make scratch databases")
    parser.add_argument("--rows", type=int, default=10_000_000, help="on DuckDB; PostgreSQL gets a fifth")
    parser.add_argument("--pipelines", type=int, default=1000)
    parser.add_argument(
        "--duckdb", default="1.5.6", help="the version for all; the default is the newest that all allow"
    )
    parser.add_argument("--without", action="append", default=[], choices=COLUMNS[1:], help="leave a peer out")
    parser.add_argument("--only", default="", help="run the rows whose title contains this")
    parser.add_argument("--home", type=Path, default=ROOT / "build/peers", help="where to install the tools")
    parser.add_argument("--chart", type=Path, help="also write the ratios to this SVG file")
    options = parser.parse_args()
    tools = [kind(options.home.resolve()) for kind in (Sqlassay, Soda, SQLMesh, Dbt)]
    tools = [tool for tool in tools if tool.name not in options.without]
    on_postgres, compilers = ([tool for tool in tools if tool.name != name] for name in ("SQLMesh", "Soda"))
    for tool in tools:
        tool.install(options.duckdb)

    work = {}
    for state, dirty in (("clean", False), ("dirty", True)):
        work[f"Check, DuckDB, {state}"] = lambda dirty=dirty: checking(tools, options.rows, dirty)
    for state, dirty in (("clean", False), ("dirty", True)) if options.postgres else ():
        work[f"Check, PostgreSQL, {state}"] = lambda dirty=dirty: checking(
            on_postgres, options.rows // 5, dirty, options.postgres
        )
    work[f"Compile {options.pipelines:,} pipelines"] = lambda: compiling(compilers, options.pipelines)
    work["Compile one pipeline"] = lambda: compiling(compilers, 1)
    work["Print the help"] = lambda: helping(tools)

    print(f"| Work | {' | '.join(COLUMNS)} |\n|---|---|---|---|---|")
    measured = {}
    for title in (title for title in work if options.only in title):
        measured[title] = work[title]()
        print(row(title, measured[title]), flush=True)
    if options.chart:
        options.chart.write_text(chart(measured))
