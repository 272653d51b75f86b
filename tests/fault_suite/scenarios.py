"""The loads that the suite breaks. Each reads the table `origin` and writes one target, some with a second table."""

from dataclasses import dataclass, field

from harness.lab import job, sink_project

OLD = [(1, "old"), (2, "old")]
# As many rows as OLD, so that a count cannot pass for a write.
GOOD = [(1, "new"), (3, "new")]
RIVAL = [(4, "rival"), (5, "rival")]
BAD = [(1, "bad"), (3, "new")]  # a check refuses it
ILLEGAL = [(1, "new"), (-3, "new")]  # every check passes, and the target's constraint refuses it

_NOT_BAD = "accepted_values: { column: note, values: [new, rival] }"
_NEW_ROWS = "SELECT id, note FROM {{ source('db', 'origin') }} WHERE id > {{ watermark('db', 'origin') }}"
# `seen` is a view over the target. The limit is one that two appends break only together.
_CONTRACT = """select 'fail' as __action, 'no' as __message from seen
having count(*) > 5 or count(case when note = 'bad' then 1 end) > 0"""


@dataclass(frozen=True)
class Scenario:
    name: str
    strategy: str
    files: dict = field(repr=False)
    write: str = "gold.shop_t"
    key: str = "id"
    most_rows: int = 99
    script: str = "run"
    needs_files: bool = False
    # A view is "loaded" by being redefined, so its rows come from `origin` only if the write went through.
    is_view: bool = False
    # What the table `beside` keeps in step with the target: `quarantine` or `watermark`.
    second: str | None = None

    @property
    def second_rows(self):
        """A query for that table, with columns like the target's."""
        columns = "id, note" if self.second == "quarantine" else "version, mark"
        return f"SELECT {columns}, 2 AS origin FROM beside"

    def second_for(self, rows):
        """What that table must hold beside these rows of the target. Of the watermarks, the last."""
        added = [row for row in rows if row not in OLD]
        if self.second == "quarantine":
            return sorted((key + 100, note) for key, note in added)
        return [str(max(added)[0])] if added else []

    def loaded(self, rows, new):
        """The target's rows after a load of `new` that is allowed to land."""
        if self.script == "test":
            return rows
        if self.second == "watermark":
            new = [row for row in new if all(row[0] > int(mark) for mark in self.second_for(rows))]
        kept = {"replace": [], "append": rows, "merge": [row for row in rows if row[0] not in dict(new)]}
        kept["top up"] = [row for row in rows if row not in new]
        result = sorted(kept[self.strategy] + new)
        return result if len(result) <= self.most_rows else rows


def _sink(strategy):
    files = sink_project(strategy, checks=_NOT_BAD, target="gold.shop_t") | {"sqlassay.yml": "gate: true"}
    return Scenario(f"gated {strategy} sink", strategy, files, write="db.gold.shop_t")


def _top_up():
    lacking = "NOT EXISTS (SELECT 1 FROM gold.shop_t AS t WHERE t.id = o.id AND t.note = o.note)"
    files = sink_project("append", f"SELECT o.id, o.note FROM origin AS o WHERE {lacking}", _NOT_BAD, "gold.shop_t")
    return Scenario("append that reads its target", "top up", files | {"sqlassay.yml": "gate: true"}, "db.gold.shop_t")


def _quarantine():
    query = "SELECT id + n AS id, note FROM origin CROSS JOIN (SELECT 0 AS n UNION ALL SELECT 100) AS copies"
    checks = f"[range: {{ column: id, max: 99, on_fail: quarantine }}, {_NOT_BAD}]"
    files = sink_project("append", query, target="gold.shop_t")
    files["pipelines/configs/p.yml"] = f"{{ pipeline: p, gate: true, quarantine: beside, checks: {checks} }}"
    return Scenario("append with a quarantine", "append", files, "db.gold.shop_t", second="quarantine")


def _watermarked():
    files = sink_project("append", _NEW_ROWS, _NOT_BAD, "gold.shop_t") | {
        "sqlassay.yml": "{ gate: true, state: beside }"
    }
    return Scenario("watermarked append", "append", files, "db.gold.shop_t", second="watermark")


def _contract_job(mode, strategy, key="id", script="run", reads="seen"):
    files = {
        "jobs.yml": job(mode=mode, checks="post_run: true"),
        "t.sql": f"select id as {key}, note from origin",
        "t.post_run.sql": _CONTRACT.replace("seen", reads),
    }
    name = f"{'test of ' if script == 'test' else ''}{mode} job with a post-run contract on {reads}"
    return Scenario(name, strategy, files, key=key, most_rows=5, script=script)


FIRST_LOAD = sink_project("append", _NEW_ROWS) | {
    "sqlassay.yml": "state: marks",
    "pipelines/configs/p.yml": "{ pipeline: p, quarantine: held, checks: [not_null: { column: note, on_fail: quarantine }] }",
}

SCENARIOS = [
    _sink("replace"),
    _sink("append"),
    _sink("merge"),
    _top_up(),
    _quarantine(),
    _watermarked(),
    _contract_job("complete", "replace"),
    _contract_job("append", "append"),
    _contract_job("append", "append", reads="gold.shop_t"),
    _contract_job("update", "merge", key="__key"),
    _contract_job("complete", "replace", script="test"),
    Scenario(
        "complete job with a duplicate check",
        "replace",
        {
            "jobs.yml": job(),
            "t.sql": "select case when note = 'bad' then 3 else id end as __key, note from origin",
        },
        key="__key",
    ),
    Scenario(
        "memory job",
        "replace",
        {"jobs.yml": job(mode="memory", extra=f"checks: [{_NOT_BAD}]"), "t.sql": "select id, note from origin"},
        is_view=True,
    ),
    Scenario(
        "gated file sink",
        "replace",
        {
            "sqlassay.yml": "gate: true",
            "connections.yml": "lake: { connector: localfiles }",
            "pipelines/p.sql": "INSERT INTO {{ sink('lake', 't', strategy: 'replace', format: 'csv') }} FROM origin",
            "pipelines/configs/p.yml": f"{{ pipeline: p, checks: [{_NOT_BAD}] }}",
        },
        write="lake.t",
        needs_files=True,
    ),
]
