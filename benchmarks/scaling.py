"""Ten times the pipelines, checks, columns or accepted values: how much more time and memory each interface takes."""

import argparse

from timing import SQLASSAY, Command, median_runs, scratch
from tools import pipelines
from workload import create_table, write


def _table(columns, checks):
    listed = ", ".join(f"n AS c{number}" for number in range(columns))
    setup = f"CREATE TABLE t AS SELECT {listed} FROM generate_series(1, 100) AS g (n)"
    return setup, {"checks/t.yml": {"table": "t", "checks": checks}}


def _chain(size):
    files = {
        f"pipelines/p{n}.sql": f"SELECT * FROM {{{{ ref('p{n - 1}') }}}}" if n else "SELECT 1 AS id"
        for n in range(size)
    }
    files |= {
        f"pipelines/configs/p{n}.yml": {"pipeline": f"p{n}", "checks": [{"not_null": ["id"]}]} for n in range(size)
    }
    files[f"pipelines/p{size - 1}.sql"] = (
        "INSERT INTO {{ sink('db', 'out', strategy: 'replace') }} " + files[f"pipelines/p{size - 1}.sql"]
    )
    return "SELECT 1", files | {"sqlassay.yml": {"gate": True}, "connections.yml": {"db": {"connector": "duckdb"}}}


# The smaller size, and what gives a database's set-up and a project of some size.
SHAPES = {
    "pipelines": (100, lambda size: (create_table(100), pipelines([f"p{n}" for n in range(size)]))),
    "chained and gated pipelines": (200, _chain),
    "checks on one table": (
        500,
        lambda size: _table(1, [{"range": {"column": "c0", "max": 100 + n}} for n in range(size)]),
    ),
    "checked columns": (150, lambda size: _table(size, [{"not_null": [f"c{n}"]} for n in range(size)])),
    "accepted values": (
        5000,
        lambda size: _table(1, [{"accepted_values": {"column": "c0", "values": [*map(str, range(size))]}}]),
    ),
    "accepted numbers": (
        5000,
        lambda size: _table(1, [{"accepted_values": {"column": "c0", "values": [*range(size)]}}]),
    ),
}


def measure(make, size, postgres, rounds):
    setup, files = make(size)
    with scratch(postgres) as database:
        database.execute(setup)
        folder = write(database.folder / "project", files)
        compiling = Command([SQLASSAY, "compile", "--dialect", database.dialect], folder)
        compiling.run()
        script = (folder / "out" / database.dialect / "run.sql").read_text()
        return median_runs({"compile": compiling, "script": database.client(script)}, rounds, warm_up=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", metavar="URL", help="a server on which to make scratch databases")
    parser.add_argument("--only", default="", help="run the shapes whose name contains this")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    for name, (size, make) in ((name, shape) for name, shape in SHAPES.items() if options.only in name):
        small, large = (measure(make, count, options.postgres, options.rounds) for count in (size, size * 10))
        cells = (
            f"{large[step].seconds:.2f} s ({large[step].seconds / small[step].seconds:.1f}x), "
            f"{large[step].megabytes:.0f} MB ({large[step].megabytes / small[step].megabytes:.1f}x)"
            for step in small
        )
        print(f"| {size * 10:,} {name} | {' | '.join(cells)} |", flush=True)
