import os
from dataclasses import replace

from fault_suite import trials
from fault_suite.scenarios import OLD
from fault_suite.trials import _values


class Trials(trials.Trials):
    failures = trials.Trials.failures | {
        "runtime": "SELECT (SELECT note FROM bystander UNION ALL SELECT 'y') INTO @nowhere"
    }
    reached = "SELECT concat('reached', '!')"
    naive_violations = frozenset({"statement fails", "reader polls"})  # gap locks keep overlapping loads apart

    def __init__(self, lab, scenario, stride=1, statements=None):
        # A script has several times as many statements here, so a plain `pytest` takes fewer of the trials.
        thinning = 1 if "FAULT_STRIDE" in os.environ or os.environ.get("CI") or statements else 25
        if scenario.second == "watermark" and lab.database.label() == "mysql8":
            # A session's own `origin` is a temporary table, which MySQL cannot open twice in a statement.
            entity = "origin: { read: { query: 'SELECT * FROM origin' } }"
            connections = {"connections.yml": f"db: {{ connector: mysql, entities: {{ {entity} }} }}"}
            scenario = replace(scenario, files=scenario.files | connections)
        super().__init__(lab, scenario, stride * thinning, statements)

    def _reset(self, origin, old=OLD):
        key = self.scenario.key
        if not self.scenario.is_view and self.counts:
            filled = f"INSERT INTO gold.shop_t VALUES {_values(old)};" if old else ""
            self.database.execute(f"DELETE FROM gold.shop_t; {filled} {self._fill(origin)}")
            return
        table = f"CREATE TABLE gold.shop_t ({key} int CHECK ({key} > 0), note text); INSERT INTO gold.shop_t VALUES {_values(old)}"
        view = "CREATE VIEW gold.shop_t AS " + " UNION ALL ".join(
            f"SELECT {k} AS id, '{note}' AS note" for k, note in OLD
        )
        self.database.execute(f"""DROP DATABASE IF EXISTS gold; CREATE DATABASE gold; {view if self.scenario.is_view else table};
            CREATE OR REPLACE VIEW seen AS SELECT * FROM gold.shop_t; {self._fill(origin)}""")

    def _session(self, origin):
        connection = self.database.connect()
        connection.execute(
            f"CREATE TEMPORARY TABLE origin (id int, note text); INSERT INTO origin VALUES {_values(origin)}"
        )
        return connection
