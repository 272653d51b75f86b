"""What only PostgreSQL has: rights, replicas, triggers, deferred constraints."""

import uuid

import psycopg
import pytest

import sqlassay
from harness.lab import job, sink_project

ORIGIN = "CREATE TABLE origin (id int, note text); INSERT INTO origin VALUES (1, 'new'), (3, 'new');"
TARGET = "CREATE TABLE target (id int PRIMARY KEY, note text UNIQUE); INSERT INTO target VALUES (1, 'old');"


def new_role(lab):
    role = f"role_{uuid.uuid4().hex}"
    lab.database.execute(f"CREATE ROLE {role} LOGIN; REVOKE ALL ON DATABASE {lab.database.name} FROM PUBLIC")
    lab.database.execute(f"GRANT CONNECT ON DATABASE {lab.database.name} TO {role}")
    return role


def test_checks_need_only_select_and_run_read_only(pg):
    role = new_role(pg)
    pg.checks(
        "unique: [note]", "not_null: [id]", "not_null: [note]", "row_count: { min: 1 }", table="origin", sql=ORIGIN
    )
    pg.database.execute(f"GRANT SELECT ON origin TO {role}; ALTER ROLE {role} SET default_transaction_read_only = on")
    pg.database.url = pg.database.server.url(pg.database.name, role)
    assert list(pg.run().verdicts.values()) == [1, 0, 0, 0]


def test_an_append_needs_only_insert(pg):
    role = new_role(pg)
    pg.given(sink_project("append", "SELECT 5 AS id, 'x' AS note", target="public.target"), TARGET)
    pg.database.execute(f"GRANT INSERT ON target TO {role}; GRANT TEMP ON DATABASE {pg.database.name} TO {role}")
    pg.database.url = pg.database.server.url(pg.database.name, role)
    assert pg.run()["db.public.target"].message == "1 row appended"


def test_a_function_cannot_write_from_a_check(pg):
    wipe = "CREATE FUNCTION wipe() RETURNS SETOF int LANGUAGE sql AS 'DELETE FROM origin RETURNING id'"
    found = pg.checks(
        "custom_sql: { name: x, sql: SELECT * FROM wipe() WHERE false OR random() > 2 }", sql=ORIGIN + wipe
    ).run()
    assert (found.verdicts, pg.column("SELECT count(*) FROM origin")) == ({"check_t_x": "error"}, [2])


def test_grants_indexes_and_triggers_survive(pg):
    role = new_role(pg)
    extras = f"""GRANT SELECT ON target TO {role}; CREATE TABLE audit (id int);
      CREATE FUNCTION log() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO audit VALUES (NEW.id); RETURN NEW; END';
      CREATE TRIGGER log AFTER INSERT ON target FOR EACH ROW EXECUTE FUNCTION log()"""
    assert pg.given(sink_project("replace", "SELECT 4 AS id, 'x' AS note"), TARGET + extras).run().ok
    assert pg.column(f"SELECT has_table_privilege('{role}', 'target', 'SELECT')") == [True]
    assert pg.column("SELECT count(*) FROM pg_indexes WHERE tablename = 'target'") == [2]
    assert pg.column("SELECT id FROM audit") == [4]


@pytest.mark.parametrize(
    ("strategy", "reference"),
    [
        ("replace", "id int REFERENCES target (id) ON DELETE SET NULL"),
        ("replace", "id int REFERENCES target (id) DEFERRABLE INITIALLY DEFERRED"),
        ("merge", "note text REFERENCES target (note) ON UPDATE CASCADE"),
    ],
)
def test_a_write_that_would_reach_another_table_errs(pg, strategy, reference):
    column = reference.split()[0]
    child = f"CREATE TABLE child ({reference}); INSERT INTO child SELECT {column} FROM target"
    query = f"SELECT {1 if strategy == 'merge' else 2} AS id, 'new' AS note"
    assert pg.given(sink_project(strategy, query), TARGET + child).run()["db.target"].status == "error"
    assert pg.rows(f"SELECT target.* FROM target JOIN child USING ({column})") == [(1, "old")]


def test_a_value_is_never_cut_to_fit(pg):
    tables = "CREATE DOMAIN code AS varchar(2); CREATE TABLE target (id int, note code)"
    assert pg.given(sink_project("append"), ORIGIN + tables).run()["db.target"].status == "error"
    assert pg.rows("TABLE target") == []


def test_a_stricter_default_isolation_is_no_obstacle(pg):
    pg.database.execute(f"ALTER DATABASE {pg.database.name} SET default_transaction_isolation = 'serializable'")
    assert pg.given(sink_project("replace"), ORIGIN).run().ok


def test_session_settings_change_no_verdict(pg):
    for setting in ("DateStyle = 'German'", "standard_conforming_strings = off"):
        pg.database.execute(f"ALTER DATABASE {pg.database.name} SET {setting}")
    found = pg.checks(
        "accepted_values: { column: day, values: [2026-01-02] }",
        r"accepted_values: { column: path, values: ['a\b'] }",
        r"""custom_sql: { name: x, sql: "SELECT 1 FROM t WHERE path <> 'a\\b'" }""",
        sql="CREATE TABLE t AS SELECT DATE '2026-01-02' AS day, 'a' || chr(92) || 'b' AS path",
    ).run()
    assert list(found.verdicts.values()) == [0, 0, 0]


def test_a_memory_job_keeps_its_views_options(pg):
    view = "CREATE SCHEMA gold; CREATE VIEW gold.shop_t WITH (security_barrier) AS SELECT 0 AS id"
    assert pg.given({"jobs.yml": job(mode="memory"), "t.sql": "select 1 as id"}, view).run().ok
    assert pg.column("SELECT reloptions FROM pg_class WHERE relname = 'shop_t'") == [["security_barrier=true"]]


def test_a_driver_that_opens_its_own_transaction_still_commits(pg):
    pg.given(sink_project("replace", checks="unique: [note]"), ORIGIN)
    statements = sqlassay.compile(pg.folder, dialects="postgres").statements["postgres/run.sql"]
    with (
        pytest.raises(psycopg.errors.RaiseException, match="check_p_unique_note"),
        psycopg.connect(pg.database.url) as session,
    ):
        for statement in statements:
            session.execute(statement)
    assert pg.column("SELECT id FROM target ORDER BY 1") == [1, 3]


def test_a_timeout_is_an_error(pg):
    pg.checks("custom_sql: { name: slow, sql: SELECT 1 FROM pg_sleep(5) WHERE false OR random() > 2 }")
    pg.database.execute(f"ALTER DATABASE {pg.database.name} SET statement_timeout = '300ms'")
    assert sqlassay.run(pg.folder, db=pg.database.url)["check_t_slow"].status == "error"
