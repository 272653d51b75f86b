"""Thirty checks on one table: sqlassay, through each of its interfaces, beside Soda."""

import argparse
import sys

import psycopg
from timing import SQLASSAY, Command, medians, scratch
from workload import THIRTY, create_table, for_soda, for_sqlassay, write

import sqlassay


def soda_files(database):
    if database.dialect == "duckdb":
        connection, dataset = {"database": database.url, "read_only": True}, "bench/main/sales"
    else:
        url = psycopg.conninfo.conninfo_to_dict(database.url)
        connection = {"host": url["host"], "port": int(url.get("port", 5432)), "user": url["user"]}
        connection |= {"password": url.get("password", "none"), "database": url["dbname"]}
        dataset = f"bench/{url['dbname']}/public/sales"
    source = {"type": database.dialect, "name": "bench", "connection": connection}
    return {"source.yml": source, "contract.yml": for_soda(THIRTY, dataset)}


def measure(rows, dirty, soda, postgres):
    with scratch(postgres) as database:
        database.execute(create_table(rows, dirty) + ("; VACUUM ANALYZE sales" if postgres else ""))
        declared = {"table": "sales", "checks": for_sqlassay(THIRTY, "sales")}
        ours = write(database.folder / "ours", {"checks/sales.yml": declared})
        script = sqlassay.compile(ours, dialects=database.dialect).files[f"{database.dialect}/test.sql"]
        program = f"import sqlassay; raise SystemExit(not sqlassay.test(db={database.url!r}).ok)"
        commands = {
            "command": Command([SQLASSAY, "test", "--db", database.url], ours, fails=dirty),
            "API": Command([sys.executable, "-c", program], ours, fails=dirty),
            "stock client": database.client(script, fails=dirty),
        }
        if soda:
            theirs = write(database.folder / "soda", soda_files(database))
            commands["Soda"] = Command(
                [soda, "contract", "verify", "-ds", "source.yml", "-c", "contract.yml"], theirs, fails=dirty
            )
        return medians(commands)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--soda", help="the soda command, in a virtual environment of its own")
    parser.add_argument("--postgres", metavar="URL", help="a server on which to make a scratch database")
    options = parser.parse_args()
    for dirty in (False, True):
        seconds = measure(options.rows, dirty, options.soda, options.postgres)
        ratio = f"; {seconds['Soda'] / seconds['command']:.2f}x" if options.soda else ""
        print("dirty:" if dirty else "clean:", ", ".join(f"{name} {s:.2f} s" for name, s in seconds.items()) + ratio)
