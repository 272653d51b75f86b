"""sqlassay and its peers: how each is installed, given the same work, and asked for its verdicts."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import psycopg
from timing import Command
from workload import CATEGORIES, LIMITS, QUERY, TEN, THIRTY, for_sqlassay, write

ROOT = Path(__file__).parent.parent
STALE = "SELECT 1 AS stale FROM {} HAVING max(touched) < timezone('UTC', now()) - INTERVAL '1 day'"


class Tool:
    """`checking` and `compiling` write a project and give its command. `verdicts` says which checks failed."""

    def __init__(self, home):
        self.name, self.venv = type(self).__name__.replace("Sqlassay", "sqlassay"), home / type(self).__name__.lower()

    def program(self, name):
        return str(self.venv / "bin" / name)

    def install(self, duckdb):
        if not self.venv.exists():
            subprocess.run([sys.executable, "-m", "venv", self.venv], check=True)
        subprocess.run([self.program("pip"), "install", "-q", f"duckdb=={duckdb}", *self.packages], check=True)


def _postgres(database):
    url = psycopg.conninfo.conninfo_to_dict(database.url)
    login = {"user": url["user"], "password": url.get("password", "none")}
    return {"host": url["host"], "port": int(url.get("port", 5432)), **login}, url["dbname"]


class Sqlassay(Tool):
    packages = (f"{ROOT}[postgres]",)

    def checking(self, database, dirty):
        declared = {"table": "sales", "checks": for_sqlassay(THIRTY, "sales")}
        folder = write(database.folder / self.name, {"checks/sales.yml": declared})
        return Command([self.program("sqlassay"), "test", "--db", database.url], folder, fails=dirty)

    def verdicts(self, run, folder):
        found = re.findall(r"^(PASS|FAIL) +check_sales_(\w+)", run.output, re.MULTILINE)
        return {name: status == "FAIL" for status, name in found}

    def compiling(self, folder, names):
        return Command([self.program("sqlassay"), "compile"], write(folder, pipelines(names)))


def pipelines(names):
    sidecars = {name: {"pipeline": name, "checks": for_sqlassay(TEN, f"staging.{name}")} for name in names}
    files = {f"pipelines/{name}.sql": QUERY for name in names}
    return files | {f"pipelines/configs/{name}.yml": sidecar for name, sidecar in sidecars.items()}


class Soda(Tool):
    packages = ("soda-duckdb==4.28.0", "soda-postgres==4.28.0")

    def checking(self, database, dirty):
        if database.dialect == "duckdb":
            connection, dataset = {"database": database.url, "read_only": True}, "bench/main/sales"
        else:
            connection, name = _postgres(database)
            connection, dataset = connection | {"database": name}, f"bench/{name}/public/sales"
        source = {"type": database.dialect, "name": "bench", "connection": connection}
        folder = write(database.folder / self.name, {"source.yml": source, "contract.yml": self._contract(dataset)})
        arguments = ["contract", "verify", "-ds", "source.yml", "-c", "contract.yml"]
        return Command([self.program("soda"), *arguments], folder, fails=dirty)

    @staticmethod
    def _contract(dataset):
        by_column, whole = {}, []
        for check in THIRTY:
            kind, options = {
                "not_null": ("missing", {}),
                "unique": ("duplicate", {}),
                "row_count": ("row_count", {}),
                "accepted_values": ("invalid", {"valid_values": CATEGORIES.get(check.column)}),
                "range": ("invalid", dict(zip(("valid_min", "valid_max"), LIMITS.get(check.column, ()), strict=False))),
                "freshness": (
                    "freshness",
                    {"column": "touched", "threshold": {"unit": "hour", "must_be_less_than": 24}},
                ),
            }.get(check.kind) or ("failed_rows", {"expression": check.offending})
            on_column = kind in ("missing", "duplicate", "invalid")
            (by_column.setdefault(check.column, []) if on_column else whole).append(
                {kind: options | {"name": check.name}}
            )
        columns = [{"name": name, "checks": own} for name, own in by_column.items()]
        return {"dataset": dataset, "columns": columns, "checks": whole}

    def verdicts(self, run, folder):
        rows = (line for line in run.output.splitlines() if re.search("PASSED|FAILED", line))
        return {c.name: "FAILED" in row for row in rows for c in THIRTY if re.search(rf"\b{c.name}\b", row)}


class SQLMesh(Tool):
    packages = ("sqlmesh==0.236.4",)
    # The nearest that it has to `compile`: load the project, and render every model and audit.
    RENDER = """
import sqlmesh
for model in sqlmesh.Context(paths=".").models.values():
    queries = [model.render_audit_query(audit, **options) for audit, options in model.audits_with_args]
    assert all(query.sql("duckdb") for query in [model.render_query_or_raise(), *queries])
"""

    @staticmethod
    def _audit(check):
        options = {
            "not_null": f"not_null(columns := ({check.column})",
            "unique": f"unique_values(columns := ({check.column})",
            "accepted_values": f"accepted_values(column := {check.column}, is_in := {tuple(CATEGORIES.get(check.column, ()))}",
            "row_count": "number_of_rows(threshold := 0",
            "freshness": "recent(column := touched",
        }.get(check.kind) or f"forall(criteria := (NOT ({check.offending}))"
        return f"{options}, blocking := false)"

    def _project(self, folder, names, checks, query, connection):
        audits = ", ".join(map(self._audit, checks))
        gateway = {
            "connection": {"type": "duckdb", **connection},
            "state_connection": {"type": "duckdb", "database": "state.duckdb"},
        }
        files = {
            "config.yaml": {"model_defaults": {"dialect": "duckdb"}, "gateways": {"local": gateway}},
            "audits/recent.sql": f"AUDIT (name recent); {STALE.format('@this_model')}",
            **{
                f"models/{name}.sql": f"MODEL (name mart.{name}, kind VIEW, audits ({audits})); {query}"
                for name in names
            },
        }
        return write(folder, files)

    def checking(self, database, dirty):
        connection = {"database": database.url}
        folder = self._project(database.folder / self.name, ["sales"], THIRTY, "SELECT * FROM main.sales", connection)
        Command([self.program("sqlmesh"), "plan", "--auto-apply", "--no-prompts"], folder).run()
        return Command([self.program("sqlmesh"), "audit", "--start", "1 day ago", "--end", "now"], folder, fails=None)

    def verdicts(self, run, folder):
        found = re.findall(r"on model \S+\s+\S*\s*(PASS|FAIL)", run.output)
        return {check.name: status == "FAIL" for check, status in zip(THIRTY, found, strict=False)}

    def compiling(self, folder, names):
        self._project(folder, names, TEN, QUERY, {})
        return Command([self.program("python"), "-c", self.RENDER], folder, before=_emptying(folder / ".cache"))


class Dbt(Tool):
    packages = ("dbt-core==1.11.*", "dbt-duckdb==1.12.*", "dbt-postgres")

    def __init__(self, home):
        super().__init__(home)
        self.name = "dbt"

    @staticmethod
    def _test(check, model):
        arguments = {
            "not_null": {"column_name": check.column},
            "unique": {"column_name": check.column},
            "accepted_values": {"column_name": check.column, "values": CATEGORIES.get(check.column)},
            "row_count": {},
            "freshness": {},
        }
        kind = check.kind if check.kind in arguments else "offending"
        given = arguments.get(kind, {"condition": check.offending})
        return {kind: {"name": f"{model}_{check.name}", "arguments": given}}

    def _project(self, folder, names, checks, query, output):
        tests = {
            "row_count(model)": "SELECT 1 AS empty FROM {{ model }} HAVING count(*) = 0",
            "freshness(model)": STALE.format("{{ model }}"),
            "offending(model, condition)": "SELECT * FROM {{ model }} WHERE {{ condition }}",
        }
        files = {
            "dbt_project.yml": {"name": "bench", "profile": "bench", "flags": {"send_anonymous_usage_stats": False}},
            "profiles.yml": {"bench": {"target": "local", "outputs": {"local": output}}},
            "macros/tests.sql": "\n".join(f"{{% test {head} %}}{body}{{% endtest %}}" for head, body in tests.items()),
        }
        for name in names:
            model = {"name": name, "data_tests": [self._test(check, name) for check in checks]}
            files |= {f"models/{name}.sql": query, f"models/{name}.yml": {"version": 2, "models": [model]}}
        return write(folder, files)

    def _dbt(self, *arguments):
        return [self.program("dbt"), "--no-version-check", *arguments]

    def checking(self, database, dirty):
        if database.dialect == "duckdb":
            output = {"type": "duckdb", "path": database.url}
        else:
            connection, name = _postgres(database)
            output = {"type": "postgres", **connection, "dbname": name, "schema": "public"}
        folder = self._project(database.folder / self.name, ["m"], THIRTY, "SELECT * FROM sales", output)
        Command(self._dbt("run"), folder).run()
        return Command(self._dbt("test"), folder, fails=dirty)

    def verdicts(self, run, folder):
        results = json.loads((folder / "target/run_results.json").read_text())["results"]
        return {r["unique_id"].split(".")[2].removeprefix("m_"): r["status"] == "fail" for r in results}

    def compiling(self, folder, names):
        self._project(folder, names, TEN, QUERY, {"type": "duckdb"})
        return Command(self._dbt("compile"), folder, before=_emptying(folder / "target"))


def _emptying(cache):
    return lambda: shutil.rmtree(cache, ignore_errors=True)
