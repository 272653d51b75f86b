"""What the guarantees cost: a gated load beside staging, checking and copying by separate plain statements."""

import argparse

from timing import medians, scratch
from workload import TEN, Check, as_plain_sql, create_table, for_sqlassay, write

import sqlassay

COLUMNS = "token, buyer, item, stage, outlet, price, touched"
# Without `unique`, whose faster plan would hide the cost of the rest.
CHEAP = [check for check in TEN if check.kind != "unique"]
CONTRACT = "SELECT 'fail' AS __action, 'negative' AS __message FROM gold.shop_sales WHERE price < 0"


def gated_sink(checks):
    sink = "INSERT INTO {{ sink('db', 'gold.shop_sales', strategy: 'replace') }} "
    return {
        "connections.yml": {"db": {"connector": "postgres"}},
        "pipelines/p.sql": f"{sink}SELECT id, {COLUMNS} FROM sales",
        "pipelines/configs/p.yml": {"pipeline": "p", "gate": True, "checks": for_sqlassay(checks, "staging.p")},
    }


def complete_job(key, contract):
    job = {"step": "gold", "topic": "shop", "item": "sales", "options": {"mode": "complete"}}
    job |= {"check_options": {"post_run": contract}, "checks": for_sqlassay(CHEAP, "gold.shop_sales")}
    files = {"jobs.yml": [{"job": job}], "sales.sql": f"SELECT id, {key}{COLUMNS} FROM sales"}
    return files | ({"sales.post_run.sql": CONTRACT} if contract else {})


# The project, the checks as plain SQL would do them, any further column, and any query after the copy.
LOADS = {
    "gated sink, 10 checks": (gated_sink(TEN), TEN, "", []),
    "gated sink, no unique": (gated_sink(CHEAP), CHEAP, "", []),
    "complete job with __key": (
        complete_job("id AS __key, ", False),
        [*CHEAP, Check("unique", "__key")],
        "id AS __key, ",
        [],
    ),
    "complete job with a post-run contract": (complete_job("", True), CHEAP, "", [CONTRACT]),
}


def measure(database, name):
    files, checks, extra, afterwards = LOADS[name]
    query = f"SELECT id, {extra}{COLUMNS} FROM sales"
    plain = [
        f"CREATE TEMP TABLE staged AS {query}",
        *(as_plain_sql(check, "staged") for check in checks),
        "DELETE FROM gold.shop_sales",
        "INSERT INTO gold.shop_sales SELECT * FROM staged",
        *afterwards,
    ]
    compiled = sqlassay.compile(write(database.folder / name, files), dialects=database.dialect)
    commands = {
        "plain": database.client(";\n".join(plain) + ";"),
        "gated": database.client(compiled.files[f"{database.dialect}/run.sql"]),
    }
    settle = "; VACUUM ANALYZE gold.shop_sales" if database.dialect == "postgres" else ""
    refill = f"DROP TABLE IF EXISTS gold.shop_sales; CREATE TABLE gold.shop_sales AS {query}{settle}; CHECKPOINT"
    return medians(commands, before_each=lambda: database.execute(refill))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--postgres", metavar="URL", help="a server on which to make a scratch database")
    options = parser.parse_args()
    with scratch(options.postgres) as database:
        database.execute(f"CREATE SCHEMA gold; {create_table(options.rows)}")
        for name in LOADS:
            seconds = measure(database, name)
            ratio = seconds["gated"] / seconds["plain"]
            print(f"{name}: plain {seconds['plain']:.2f} s, gated {seconds['gated']:.2f} s; {ratio:.2f}x", flush=True)
