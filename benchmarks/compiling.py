"""Compile pipelines of ten checks each: sqlassay beside SQLMesh, which loads a project and renders its audits."""

import argparse

from timing import SQLASSAY, Command, medians, scratch
from workload import TEN, for_sqlassay, for_sqlmesh, write

QUERY = "SELECT id, token, buyer, item, stage, outlet, price, touched FROM sales"
RENDER = """
import sqlmesh
for model in sqlmesh.Context(paths=".").models.values():
    queries = [model.render_audit_query(audit, **options) for audit, options in model.audits_with_args]
    assert all(query.sql("duckdb") for query in [model.render_query_or_raise(), *queries])
"""


def sqlassay_files(names):
    sidecars = {name: {"pipeline": name, "checks": for_sqlassay(TEN, f"staging.{name}")} for name in names}
    return {f"pipelines/{name}.sql": QUERY for name in names} | {
        f"pipelines/configs/{n}.yml": s for n, s in sidecars.items()
    }


def sqlmesh_files(names):
    audits = ", ".join(map(for_sqlmesh, TEN))
    return {
        "config.yaml": {
            "model_defaults": {"dialect": "duckdb"},
            "gateways": {"local": {"connection": {"type": "duckdb"}}},
        },
        "audits/recent.sql": "AUDIT (name recent); SELECT 1 FROM @this_model HAVING max(touched) < now() - INTERVAL 1 DAY",
        **{f"models/{name}.sql": f"MODEL (name bench.{name}, kind VIEW, audits ({audits})); {QUERY}" for name in names},
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pipelines", type=int, default=1000)
    parser.add_argument("--sqlmesh", metavar="PYTHON", help="the python of a virtual environment that has SQLMesh")
    options = parser.parse_args()
    names = [f"p{number}" for number in range(options.pipelines)]
    with scratch() as database:
        commands = {"sqlassay": Command([SQLASSAY, "compile"], write(database.folder / "ours", sqlassay_files(names)))}
        if options.sqlmesh:
            theirs = write(database.folder / "sqlmesh", sqlmesh_files(names))
            commands["SQLMesh"] = Command([options.sqlmesh, "-c", RENDER], theirs)
        seconds = medians(commands)
    ratio = f"; {seconds['SQLMesh'] / seconds['sqlassay']:.1f}x" if options.sqlmesh else ""
    print(", ".join(f"{name} {s:.2f} s" for name, s in seconds.items()) + ratio)
