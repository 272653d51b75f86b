"""No SQL Server runs here, so Microsoft's parser reads what is made for jobs."""

from test_dimensions import EVENTS, dimension
from test_silver import entry
from test_tsql import batches, parse  # noqa: F401

from harness.lab import job


def test_every_kind_of_job_parses(batches):  # noqa: F811
    snapshot = "select k as __key, note, t as __timestamp from events"
    added = "table_options: { identity: true, generated_columns: { g: 'int generated always as (length(note))' } }"
    cases = {
        **{kind: (dimension(kind, kind), EVENTS) for kind in ("scd0", "scd1", "scd2")},
        "view": (dimension("view", "scd2", "memory"), EVENTS),
        "snapshot": (dimension("snapshot", "scd2", options="persist_last_timestamp: true", extra=added), snapshot),
        "hard": (dimension("hard", "scd1", options="hard_delete: true, last_updated: true"), snapshot),
        "timed": (job("timed", "update", options="deduplicate: true"), snapshot),
    }
    options = "mode: latest, parents: [bronze.a, bronze.b], filter_where: note <> other"
    silver = entry("a", options, "columns: [note, other]").replace("step: any", "step: silver")
    files = {f"{item}.sql": query for item, (_, query) in cases.items()}
    assert len(batches({"jobs.yml": silver + "".join(text for text, _ in cases.values()), **files})) > len(cases)
