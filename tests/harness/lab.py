"""A project beside a database, run the way a user would."""

import textwrap
from dataclasses import dataclass

import sqlassay
from harness.engines.base import Row


def write_files(folder, files):
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
    return folder


@dataclass
class Outcome:
    ok: bool
    nodes: dict[str, Row]

    def __getitem__(self, name):
        return self.nodes[name]

    @property
    def statuses(self):
        return {name: row.status for name, row in self.nodes.items()}

    @property
    def verdicts(self):
        """Each check's failures, or its status where it did not get to count."""
        checks = {name: row for name, row in self.nodes.items() if name.startswith("check_")}
        return {name: row.failures if row.status in ("pass", "fail") else row.status for name, row in checks.items()}


class Lab:
    def __init__(self, folder, database, through_client):
        self.folder, self.database, self.through_client = folder, database, through_client
        self.dialect = database.dialect

    def given(self, files, sql=""):
        write_files(self.folder, files)
        if sql:
            self.database.execute(sql)
        return self

    def checks(self, *checks, table="t", sql=""):
        """Declare checks on one table."""
        listed = "".join(f"  - {check}\n" for check in checks)
        return self.given({"checks/t.yml": f"table: {table}\nchecks:\n{listed}"}, sql)

    def rows(self, query):
        return self.database.rows(query)

    def column(self, query):
        return [value for (value,) in self.rows(query)]

    def script(self, name="run", **options):
        return sqlassay.compile(self.folder, dialects=self.dialect, **options).files[f"{self.dialect}/{name}.sql"]

    def run(self, name="run", **options):
        if not self.through_client:
            report = getattr(sqlassay, name)(self.folder, db=self.database.url, **options)
            nodes = {n.name: Row(n.status, n.failures, n.message, n.sample, n.rows, n.seconds) for n in report.nodes}
            return Outcome(report.ok, nodes)
        done = self.database.run_client(self.script(name, **options), self.folder, self.database.report_mode)
        outcome = Outcome(done.returncode == 0, self.database.parse_report(done.stdout))
        if not self.database.keeps_results:
            names = [node.name for node in sqlassay.ls(self.folder)]
            outcome.nodes = {name: outcome.nodes.get(name, Row("error", None, None, None)) for name in names}
        assert outcome.nodes, done.stderr
        if "error" not in outcome.statuses.values():
            errors = self.database.errors(done.stderr)
            raised = len(errors) if self.database.keeps_results else bool(errors)
            assert all("sqlassay: " in line for line in errors) and raised == (not outcome.ok), done.stderr
        return outcome

    def test(self, **options):
        return self.run("test", **options)


def job(item="t", mode="complete", checks="", options="", extra=""):
    """One line of a Fabricks jobs file, for the table gold.shop_<item>."""
    return (
        f"- job: {{ step: gold, topic: shop, item: {item}, options: {{ mode: {mode}, {options} }}, "
        f"check_options: {{ {checks} }}, {extra} }}\n"
    )


def sink_project(strategy, query="SELECT * FROM origin", checks="", target="target", keys="['id']"):
    """A pipeline `p` with one table sink."""
    options = f"strategy: '{strategy}'" + (f", keys: {keys}" if strategy == "merge" else "")
    return {
        "connections.yml": "db: { connector: postgres }",
        "pipelines/p.sql": f"INSERT INTO {{{{ sink('db', '{target}', {options}) }}}}\n{query}",
        "pipelines/configs/p.yml": f"{{ pipeline: p, checks: [{checks}] }}",
    }
