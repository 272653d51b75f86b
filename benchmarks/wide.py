"""Other shapes of work than the peers' workload: the script in its stock client beside plain statements."""

import argparse

from timing import SQLASSAY, Command, medians, scratch
from workload import ROW_CHECKS, THIRTY, as_plain_sql, create_table, for_sqlassay, write

import sqlassay


def _keys(rows, columns):
    listed = ", ".join(f"{value} AS k{index}" for index, value in enumerate(columns))
    names = [f"k{index}" for index in range(len(columns))]
    setup = f"CREATE TABLE t AS SELECT {listed} FROM generate_series(CAST(1 AS bigint), {rows}) AS g (n)"
    plain = f"SELECT count(*) FROM (SELECT 1 FROM t GROUP BY {', '.join(names)} HAVING count(*) > 1) AS r"
    return setup, {"checks/t.yml": {"table": "t", "checks": [{"unique": names}]}}, [plain]


def _checks(setup, checks, relation, declared=None):
    files = {
        "checks/t.yml": {
            **(declared or {"table": relation}),
            "checks": for_sqlassay(checks, "t" if declared else relation),
        }
    }
    return setup, files, [as_plain_sql(check, relation) for check in checks]


def _upsert(rows):
    half = f"SELECT id + {rows // 2} AS id, stage, price FROM sales"
    setup = f"{create_table(rows)}; CREATE TABLE t AS SELECT id, stage, price FROM sales; ANALYZE t"
    sink = "INSERT INTO {{ sink('db', 't', strategy: 'merge', keys: ['id']) }} "
    merge = f"""MERGE INTO t USING ({half}) AS new ON t.id = new.id
        WHEN MATCHED THEN UPDATE SET stage = new.stage, price = new.price
        WHEN NOT MATCHED THEN INSERT VALUES (new.id, new.stage, new.price)"""
    return setup, {"connections.yml": {"db": {"connector": "postgres"}}, "pipelines/p.sql": sink + half}, [merge]


def shapes(rows, database):
    shuffled, parquet = "n * 2654435761 % 4294967311", database.folder / "t.parquet"
    nulls = ", ".join(f"CASE WHEN n < 0 THEN n END AS {check.column}" for check in ROW_CHECKS[:15])
    yield "a sparse key", *_keys(rows, [shuffled])
    yield "a composite key", *_keys(rows, [f"CAST(({shuffled}) % 1000 AS int)", f"'c' || ({shuffled}) / 1000"])
    yield "a UUID key", *_keys(rows, ["gen_random_uuid()"])
    yield "every key twice", *_keys(rows, ["md5(CAST(n - n % 2 AS text))"])
    yield (
        "every row fails",
        *_checks(f"CREATE TABLE t AS SELECT {nulls} FROM generate_series(1, {rows}) AS g (n)", ROW_CHECKS[:15], "t"),
    )
    yield "a view", *_checks(f"{create_table(rows)}; CREATE VIEW t AS SELECT * FROM sales WHERE units > 1", THIRTY, "t")
    if database.dialect == "duckdb":
        export = f"{create_table(rows)}; COPY sales TO '{parquet}'"
        yield "a Parquet file", *_checks(export, THIRTY, f"'{parquet}'", {"file": str(parquet)})
    yield "an upsert", *_upsert(rows)


def measure(database, name, setup, files, plain):
    database.execute(f"{setup}; ANALYZE")
    folder = write(database.folder / name, files)
    script = sqlassay.compile(folder, dialects=database.dialect).files[f"{database.dialect}/run.sql"]
    commands = {
        "plain": database.client(";\n".join(plain) + ";"),
        "script": database.client(script, fails=name.startswith("every")),
        "command": Command([SQLASSAY, "run", "--db", database.url], folder, fails=name.startswith("every")),
    }
    return medians(commands)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--postgres", metavar="URL", help="a server on which to make scratch databases")
    parser.add_argument("--only", default="", help="run the shapes whose name contains this")
    options = parser.parse_args()
    with scratch(options.postgres) as outer:
        for name, *work in (shape for shape in shapes(options.rows, outer) if options.only in shape[0]):
            with scratch(options.postgres) as database:
                seconds = measure(database, name, *work)
            print(f"| {name} | " + " | ".join(f"{value:.2f}" for value in seconds.values()) + " |", flush=True)
