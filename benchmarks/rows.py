"""The time and memory of `sqlassay rows`, where every row offends: python benchmarks/rows.py [POSTGRES_URL]"""

import os
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import duckdb

TABLE = """CREATE TABLE sqlassay_bench AS SELECT n AS id, -n AS total, md5(CAST(n AS text)) AS note,
  DATE '2026-01-01' + CAST(n % 365 AS int) AS day FROM generate_series(1, {}) AS series (n)"""


def measure(folder: Path, database: str, size: int) -> None:
    for out in ("", "csv", "parquet", "json"):
        command = [sys.executable, "-m", "sqlassay", "rows", folder, "--db", database]
        child = subprocess.Popen(
            [*command, *(["--out", folder / f"a.{out}"] if out else [])], stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(child.pid, 0)
        assert status == 0
        (folder / f"a.{out}").unlink(missing_ok=True)
        seconds, engine = usage.ru_utime + usage.ru_stime, "postgres" if "://" in database else "duckdb"
        print(
            f"{engine:9}{size:>11,} rows  {out or 'stdout':8}{seconds:6.1f} CPU s {usage.ru_maxrss >> 10:5} MB",
            flush=True,
        )


def create(database: str, size: int) -> None:
    if "://" in database:
        import psycopg

        connection = psycopg.connect(database, autocommit=True)
    else:
        connection = duckdb.connect(database)
    with closing(connection):
        connection.execute("DROP TABLE IF EXISTS sqlassay_bench" + (f"; {TABLE.format(size)}" if size else ""))


if __name__ == "__main__":
    from concurrent.futures import ProcessPoolExecutor

    # A child's peak starts at its parent's, so the tables are made in another process.
    with tempfile.TemporaryDirectory() as name, ProcessPoolExecutor(1) as other:
        folder = Path(name)
        (folder / "checks").mkdir()
        (folder / "checks/t.yml").write_text("{ table: sqlassay_bench, checks: [range: { column: total, min: 0 }] }")
        work = {sys.argv[1]: (300_000, 3_000_000)} if sys.argv[1:] else {f"{name}/a.duckdb": (10**6, 10**7)}
        for database, sizes in work.items():
            for size in sizes:
                other.submit(create, database, size).result()
                measure(folder, database, size)
            other.submit(create, database, 0).result()
