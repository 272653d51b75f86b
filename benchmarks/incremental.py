"""What a watermark saves: a first load of an indexed source, beside a load of the rows that were added since."""

import argparse
from dataclasses import replace

from timing import medians, scratch
from workload import TEN, create_table, for_sqlassay, write

import sqlassay

COLUMNS = "token, buyer, item, stage, outlet, price, touched"
SQL = f"""INSERT INTO {{{{ sink('db', 'gold.sales', strategy: 'append') }}}}
SELECT id, {COLUMNS} FROM {{{{ source('db', 'sales') }}}} WHERE id > {{{{ watermark('db', 'sales') }}}}"""
# Bounds on the size and the age of a whole table do not suit a batch.
CHECKS = [check for check in TEN if check.kind not in ("row_count", "freshness")]
FILES = {
    "connections.yml": {"db": {"connector": "postgres"}},
    "pipelines/p.sql": SQL,
    "pipelines/configs/p.yml": {"pipeline": "p", "gate": True, "checks": for_sqlassay(CHECKS, "staging.p")},
}


def measure(database, new_rows):
    compiled = sqlassay.compile(write(database.folder / "load", FILES), dialects=database.dialect)
    load = database.client(compiled.files[f"{database.dialect}/run.sql"])
    forget = "DROP TABLE IF EXISTS gold.sales; DROP TABLE IF EXISTS sqlassay.watermarks"
    add = f"""INSERT INTO sales (id, {COLUMNS}) SELECT id + (SELECT max(id) FROM sales), {COLUMNS}
        FROM sales WHERE id BETWEEN 1 AND {new_rows}"""
    seconds = medians(
        {
            "full": replace(load, before=lambda: database.execute(forget)),
            "incremental": replace(load, before=lambda: database.execute(add)),
        }
    )
    counts = "SELECT 'missing: ' || ((SELECT count(*) FROM sales) - (SELECT count(*) FROM gold.sales));"
    assert "missing: 0" in database.client(counts).run().output
    return seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--new-rows", type=int, default=10_000)
    parser.add_argument("--postgres", metavar="URL", help="a server on which to make a scratch database")
    options = parser.parse_args()
    with scratch(options.postgres) as database:
        database.execute(f"CREATE SCHEMA gold; CREATE SCHEMA sqlassay; {create_table(options.rows)}")
        database.execute("CREATE INDEX sales_id ON sales (id); ANALYZE sales")
        seconds = measure(database, options.new_rows)
    full, new = seconds["full"], seconds["incremental"]
    print(f"{options.rows:,} rows: {full:.2f} s; {options.new_rows:,} new rows: {new:.2f} s; {new / full:.1%} of that")
