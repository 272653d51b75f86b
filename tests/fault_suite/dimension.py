"""An scd2 update, whose target the trials see as a row for each version: its key, and its note with how it ended."""

from fault_suite.scenarios import Scenario
from harness.lab import job


class _Scd2(Scenario):
    def loaded(self, rows, new):
        def ended(key, note):
            return (
                note if " " in note or (key, note) in new else f"{note} {'replaced' if key in dict(new) else 'deleted'}"
            )

        return sorted([*((key, ended(key, note)) for key, note in rows), *(row for row in new if row not in rows)])


SCD2 = _Scd2(
    "scd2 update",
    "scd2",
    {
        "jobs.yml": job(
            mode="update",
            options="change_data_capture: scd2",
            extra="checks: [rejected_values: { column: note, values: [bad] }]",
        ),
        "t.sql": "select id as __key, note as __hash, note from origin",
    },
)


def reset_dimension(database, old):
    """Each old row is the first version of its key."""
    table, types, dialect = database.table("gold.shop_t"), database.types, database.dialect
    is_spark = dialect in ("spark", "databricks")
    time = {"mysql": "datetime(6)"}.get(dialect, types["timestamptz"])
    text = types["text"]
    start, end = (f"{'TIMESTAMP' * is_spark} '{day} 00:00:00'" for day in ("1900-01-01", "9999-12-31"))
    rows = ", ".join(f"({key}, '{note}', {start}, {end}, true, false, '{note}')" for key, note in old)
    ending = "CASE WHEN __is_current THEN '' WHEN __is_deleted THEN ' deleted' ELSE ' replaced' END"
    for statement in (
        "DROP VIEW IF EXISTS seen",
        dialect != "sqlite" and "CREATE SCHEMA IF NOT EXISTS gold",
        f"DROP TABLE IF EXISTS {table}",
        f"""CREATE TABLE {table} (__key int {"" if is_spark else "CHECK (__key > 0)"}, __hash {text},
          __valid_from {time}, __valid_to {time}, __is_current boolean, __is_deleted boolean, note {text})""",
        rows and f"INSERT INTO {table} VALUES {rows}",
        f"""CREATE VIEW seen AS SELECT __key AS id,
          {f"concat(note, {ending})" if dialect == "mysql" else f"note || {ending}"} AS note FROM {table}""",
    ):
        if statement:
            database.execute(statement)
