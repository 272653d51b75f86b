"""Trino's own traps."""

import pytest

from harness.engines.statementwise import lab_on


@pytest.fixture
def trino(servers, tmp_path):
    yield from lab_on("trino", servers, tmp_path)


def test_a_sample_shows_the_key_and_leaves_out_what_cannot_print(trino):
    table = """CREATE TABLE t AS SELECT 7 AS id, CAST(NULL AS int) AS gap, ARRAY[1] AS tags, X'00' AS bytes, nan() AS odd,
      CAST(ROW(1) AS ROW(city int)) AS address, TIMESTAMP '2020-01-02 03:04:05 UTC' AS seen"""
    trino.given({"sqlassay.yml": "dialect: trino"}).checks(
        "unique: { columns: [bytes], sample_values: false }",
        "unique: [id]",
        "not_null: [gap, tags, bytes]",
        "expression: { name: x, sql: address.city = cardinality(tags) + gap OR odd = 0 OR seen > now() }",
        "custom_sql: { name: y, sql: 'SELECT id, array_agg(gap) AS gaps, 1 AS n, 2 AS n FROM t GROUP BY id' }",
        sql=table,
    )
    assert [(row.failures, row.sample) for row in trino.run().nodes.values()] == [
        (0, None),
        (0, None),
        (1, [{"id": 7, "gap": None}]),
        (1, [{"id": 7, "gap": None, "odd": "NaN", "seen": "2020-01-02 03:04:05 UTC"}]),
        (1, [{"id": 7}]),
    ]


def test_names_ignore_case_and_may_have_a_catalog(trino):
    table = f"MEMORY.{trino.database.name.upper()}.T"
    found = trino.checks("""columns: [ID, '"Id"', gone]""", table=table, sql="CREATE TABLE t (id int)").run()
    assert [row.message for row in found.nodes.values()] == ["missing: gone"]


def test_the_row_checks_of_a_table_share_a_scan(trino):
    checks = (
        "not_null: [id]",
        "range: { column: id, min: 0 }",
        "custom_sql: { name: x, sql: SELECT * FROM t WHERE id = 3 }",
    )
    script = trino.checks(*checks, sql="CREATE TABLE t AS SELECT 1 AS id").script()
    _, report, verdict = trino.database.statements(script)
    for statement in (report, verdict):
        assert trino.rows(f"EXPLAIN\n{statement}")[0][0].count("[table = ") == 1


def test_many_percentages_stay_below_the_limit_on_stages(trino):
    checks = [f"not_null: {{ columns: [id], where: id < {n}, warn_above: 1%, fail_above: 2% }}" for n in range(80)]
    statements = trino.database.statements(trino.checks(*checks, sql="CREATE TABLE t AS SELECT 1 AS id").script())
    plan = trino.rows(f"EXPLAIN (TYPE DISTRIBUTED)\n{max(statements, key=len)}")[0][0]
    assert 1 < plan.count("Fragment ") < 100
