-- test.sql for duckdb, compiled by sqlassay. Edit the project, not this file.
--
-- Run it:
--   duckdb -box <database> < test.sql
--
-- Reads:
--   gold.fleet_vans
--
-- Writes:
--   nothing
--
-- Writes and rolls back:
--   gold.fleet_depots
--   gold.fleet_vans

-- Each node keeps its result in a variable. Only results stamped with this run count.
RESET VARIABLE sqlassay_run;
SET VARIABLE sqlassay_zone = current_setting('TimeZone');
SET SESSION TimeZone = 'UTC';
SET VARIABLE sqlassay_run = CASE WHEN lower(current_setting('TimeZone')) = 'utc' THEN CAST(uuid() AS VARCHAR) END;
CREATE OR REPLACE TEMP MACRO sqlassay_variable(node) AS
  'sqlassay_' || left(md5(node), 16);
CREATE OR REPLACE TEMP MACRO sqlassay_current(result) AS
  CASE WHEN (result ->> 'run') = getvariable('sqlassay_run') THEN result END;
CREATE OR REPLACE TEMP MACRO sqlassay_of(node) AS
  sqlassay_current(CAST(getvariable(sqlassay_variable(node)) AS JSON));
CREATE OR REPLACE TEMP MACRO sqlassay_clear(node) AS
  coalesce((sqlassay_of(node) ->> 'clear') = 'true', false);
CREATE OR REPLACE TEMP MACRO sqlassay_result(status, failures, message) AS
  json_object('run', getvariable('sqlassay_run'), 'status', status, 'failures', failures, 'message', message,
    'clear', status IN ('pass', 'warn'));
CREATE OR REPLACE TEMP MACRO sqlassay_counted(status, failures, one, many) AS
  sqlassay_result(status, failures, CASE failures WHEN 0 THEN NULL WHEN 1 THEN '1 ' || one ELSE failures || ' ' || many END);
CREATE OR REPLACE TEMP MACRO sqlassay_with(result, field, value) AS
  json_merge_patch(result, json_object(CAST(field AS VARCHAR), value));
CREATE OR REPLACE TEMP MACRO sqlassay_exact(value) AS
  CASE WHEN typeof(value) = 'VARCHAR' THEN encode(CAST(value AS VARCHAR)) END;
CREATE OR REPLACE TEMP MACRO sqlassay_fingerprint(value) AS
  CASE WHEN typeof(value) IN ('INTEGER', 'BIGINT') THEN coalesce(TRY_CAST(value AS BIGINT), 0)
    ELSE CAST(hash(value) >> 1 AS BIGINT) END;
CREATE OR REPLACE TEMP MACRO sqlassay_fresh(name) AS
  CASE WHEN left(getvariable(name), 36) = getvariable('sqlassay_run') THEN substr(getvariable(name), 37) END;
CREATE OR REPLACE TEMP MACRO sqlassay_writing(node) AS
  coalesce(CAST(sqlassay_of(node) ->> 'transaction' AS UBIGINT) = txid_current(), false);
CREATE OR REPLACE TEMP MACRO sqlassay_written(node) AS
  sqlassay_writing(node) AND (sqlassay_of(node) ->> 'written') IS NOT NULL;
CREATE OR REPLACE TEMP MACRO sqlassay_objects(node) AS
  (sqlassay_of(node) ->> 'clear') = 'false';
CREATE OR REPLACE TEMP MACRO sqlassay_has(node, name) AS
  coalesce(list_contains(sqlassay_of(node) ->> '$.columns[*]', name), false);
CREATE OR REPLACE TEMP MACRO sqlassay_cut_short(name, given, wanted) AS
  format(CASE
    WHEN given = wanted THEN NULL
    WHEN regexp_full_match(wanted, '.*INT|U?INTEGER|DECIMAL.[0-9]+,0.') AND regexp_full_match(given, 'FLOAT|DOUBLE|DECIMAL.*[)]|VARCHAR|JSON')
      THEN 'WHEN TRY_CAST("{0}" AS DECIMAL(38, 9)) % 1 <> 0 THEN ''{1}'''
    WHEN wanted = 'DATE' THEN 'WHEN TRY_CAST("{0}" AS TIMESTAMP) <> TRY_CAST("{0}" AS DATE) THEN ''{1}'''
  END, replace(name, '"', '""'), replace(name, '''', ''''''));

-- A rehearsal: all up to ROLLBACK is undone.
BEGIN;
SET current_transaction_invalidation_policy =
  CASE WHEN version() LIKE 'v1.%' THEN 'STANDARD_POLICY' ELSE 'SYNTACTIC_ERRORS_DO_NOT_INVALIDATE' END;

-- build_gold_fleet_vans (build, _config.fleet.yml)
DROP TABLE IF EXISTS temp.main.sqlassay_gold_fleet_vans_50e4070c90;
CREATE OR REPLACE TEMP TABLE sqlassay_gold_fleet_vans_50e4070c90 AS
SELECT
  1 AS __key,
  'north' AS depot,
  48000 AS km
UNION ALL
SELECT
  2,
  'south',
  212000;
SET VARIABLE sqlassay_8086d0218d5af04a = coalesce((
  SELECT sqlassay_with(sqlassay_result('pass', NULL, total || CASE total WHEN 1 THEN ' row' ELSE ' rows' END),
    'columns', (SELECT list(lower(column_name)) FROM (DESCRIBE temp.main.sqlassay_gold_fleet_vans_50e4070c90)))
  FROM (SELECT count(*) AS total FROM temp.main.sqlassay_gold_fleet_vans_50e4070c90)
), sqlassay_of('build_gold_fleet_vans'));
CREATE SCHEMA IF NOT EXISTS "gold";
CREATE TABLE IF NOT EXISTS "gold"."fleet_vans" AS
SELECT * FROM temp.main.sqlassay_gold_fleet_vans_50e4070c90 LIMIT 0;

-- check_gold_fleet_vans_not_null_depot (check, _config.fleet.yml)
SET VARIABLE sqlassay_a80d65595520f080 = (
  SELECT sqlassay_counted(CASE WHEN failures > 0 THEN 'fail' ELSE 'pass' END, failures, 'row has NULL in depot', 'rows have NULL in depot')
  FROM (
    SELECT count(*) AS failures FROM temp.main.sqlassay_gold_fleet_vans_50e4070c90 AS sqlassay_row
    WHERE (sqlassay_row."depot" IS NULL)
  )
  WHERE sqlassay_clear('build_gold_fleet_vans')
);
SET VARIABLE sqlassay_a80d65595520f080_sample = getvariable('sqlassay_run') || (FROM query(
  CASE WHEN json_extract_string(getvariable('sqlassay_a80d65595520f080'), 'status') IN ('fail', 'warn') THEN $sql$
    SELECT CAST(to_json(list(struct_pack(*COLUMNS(*)))) AS VARCHAR) FROM (
      SELECT * FROM temp.main.sqlassay_gold_fleet_vans_50e4070c90 AS sqlassay_row
      WHERE (sqlassay_row."depot" IS NULL)
      LIMIT 5
    )$sql$
  ELSE 'SELECT NULL' END));

-- gold.fleet_vans (write, _config.fleet.yml)
CREATE SCHEMA IF NOT EXISTS "sqlassay_2d70920a8515860f";
DROP SCHEMA "sqlassay_2d70920a8515860f" CASCADE;
SET VARIABLE sqlassay_97ca495c26708bf7_narrowing = (
  SELECT getvariable('sqlassay_run') || coalesce(
    'SELECT min(CASE ' || string_agg(sqlassay_cut_short(given.column_name, given.column_type, wanted.column_type), ' ')
      || ' END) FROM temp.main.sqlassay_gold_fleet_vans_50e4070c90', 'SELECT NULL')
  FROM (DESCRIBE temp.main.sqlassay_gold_fleet_vans_50e4070c90) AS given
  JOIN (DESCRIBE "gold"."fleet_vans") AS wanted ON lower(given.column_name) = lower(wanted.column_name)
);
SET VARIABLE sqlassay_97ca495c26708bf7 = (
  SELECT CASE
    WHEN NOT (
      sqlassay_clear('build_gold_fleet_vans')
      AND sqlassay_clear('check_gold_fleet_vans_not_null_depot')
    ) THEN NULL
    WHEN mismatch IS NOT NULL THEN sqlassay_result('error', NULL, mismatch)
    WHEN narrowed IS NOT NULL THEN sqlassay_result('error', NULL, 'the target would drop a fraction or a time of day: cast it in the query, or alter the column ' || narrowed)
    ELSE sqlassay_with(sqlassay_result('error', NULL, 'not run'), 'transaction', txid_current())
  END
  FROM (
    WITH
      given AS (SELECT lower(column_name) AS name FROM (DESCRIBE temp.main.sqlassay_gold_fleet_vans_50e4070c90)),
      wanted AS (
        SELECT lower(name) AS name, dflt_value IS NOT NULL AS optional
        FROM pragma_table_info('"gold"."fleet_vans"')
      )
    SELECT string_agg(DISTINCT difference, '; ' ORDER BY difference)
    FROM (
      SELECT 'the target has no column ' || name AS difference FROM given WHERE name NOT IN (SELECT name FROM wanted)
      UNION ALL
      SELECT 'the query has no column ' || name FROM wanted WHERE NOT (optional) AND name NOT IN (SELECT name FROM given)
    ) AS differences
  ) AS compared (mismatch), query(sqlassay_fresh('sqlassay_97ca495c26708bf7_narrowing')) AS looked_for (narrowed)
);
DELETE FROM "gold"."fleet_vans" WHERE sqlassay_writing('gold.fleet_vans') AND EXISTS (SELECT 1 FROM temp.main.sqlassay_gold_fleet_vans_50e4070c90);
SET VARIABLE sqlassay_97ca495c26708bf7 = sqlassay_with(sqlassay_of('gold.fleet_vans'), 'before', (SELECT count(*) FROM "gold"."fleet_vans"));
INSERT INTO "gold"."fleet_vans" BY NAME SELECT * FROM temp.main.sqlassay_gold_fleet_vans_50e4070c90 WHERE sqlassay_writing('gold.fleet_vans');
SET VARIABLE sqlassay_97ca495c26708bf7 = CASE
  WHEN NOT (sqlassay_writing('gold.fleet_vans')) THEN sqlassay_of('gold.fleet_vans')
  WHEN (SELECT count(*) FROM "gold"."fleet_vans") = CAST(sqlassay_of('gold.fleet_vans') ->> 'before' AS BIGINT) + (SELECT count(*) FROM temp.main.sqlassay_gold_fleet_vans_50e4070c90)
    AND (CAST(sqlassay_of('gold.fleet_vans') ->> 'before' AS BIGINT) = 0 OR (SELECT count(*) FROM temp.main.sqlassay_gold_fleet_vans_50e4070c90) = 0)
    THEN sqlassay_with(sqlassay_of('gold.fleet_vans'), 'written', (SELECT count(*) FROM temp.main.sqlassay_gold_fleet_vans_50e4070c90))
  ELSE sqlassay_of('gold.fleet_vans')
END;
SET VARIABLE sqlassay_f9d899afa097edf2 = CASE
  WHEN sqlassay_written('gold.fleet_vans') THEN sqlassay_result('error', NULL, 'not run') ELSE sqlassay_of('check_gold_fleet_vans_min_rows')
END;
SET VARIABLE sqlassay_6b4a2d2c393168fe = CASE
  WHEN sqlassay_written('gold.fleet_vans') THEN sqlassay_result('error', NULL, 'not run') ELSE sqlassay_of('check_gold_fleet_vans_duplicate_key')
END;
SET VARIABLE sqlassay_9076d5e49dcff743 = CASE
  WHEN sqlassay_written('gold.fleet_vans') THEN sqlassay_result('error', NULL, 'not run') ELSE sqlassay_of('check_gold_fleet_vans_post_run')
END;

-- check_gold_fleet_vans_min_rows (check, _config.fleet.yml)
SET VARIABLE sqlassay_f9d899afa097edf2 = coalesce((
  SELECT sqlassay_result(status, failures, message) FROM (
    SELECT
      CASE WHEN problem IS NULL THEN 'pass' ELSE 'fail' END AS status,
      CASE WHEN problem IS NULL THEN 0 ELSE 1 END AS failures,
      coalesce(problem, total || CASE total WHEN 1 THEN ' row' ELSE ' rows' END) AS message
    FROM (
      SELECT total, CASE
        WHEN total < 1 THEN 'too few rows: ' || total || ' < 1'
      END AS problem
      FROM (SELECT count(*) AS total FROM (SELECT * FROM "gold"."fleet_vans" WHERE EXISTS (SELECT 1 FROM temp.main.sqlassay_gold_fleet_vans_50e4070c90)) AS sqlassay_row) AS counted
    ) AS measured
  )
  WHERE sqlassay_written('gold.fleet_vans')
), sqlassay_of('check_gold_fleet_vans_min_rows'));

-- check_gold_fleet_vans_duplicate_key (check, _config.fleet.yml)
SET VARIABLE sqlassay_6b4a2d2c393168fe = coalesce((
  WITH sqlassay_offenders AS MATERIALIZED (
    SELECT sqlassay_row."__key"
    FROM (SELECT * FROM "gold"."fleet_vans" WHERE EXISTS (SELECT 1 FROM temp.main.sqlassay_gold_fleet_vans_50e4070c90)) AS sqlassay_row
    WHERE sqlassay_fingerprint(sqlassay_row."__key") IN (
      SELECT fingerprint FROM (SELECT sqlassay_fingerprint(sqlassay_row."__key") AS fingerprint FROM (SELECT * FROM "gold"."fleet_vans" WHERE EXISTS (SELECT 1 FROM temp.main.sqlassay_gold_fleet_vans_50e4070c90)) AS sqlassay_row)
      QUALIFY fingerprint = lag(fingerprint) OVER (ORDER BY fingerprint)
    )
    GROUP BY
      sqlassay_exact(sqlassay_row."__key"),
      sqlassay_row."__key"
    HAVING count(*) > 1
  )
  SELECT sqlassay_with(sqlassay_counted(status, failures, 'key appears more than once', 'keys appear more than once'), 'sample', CASE WHEN status <> 'pass' THEN (
    SELECT CAST(to_json(list(struct_pack(*COLUMNS(*)))) AS VARCHAR) FROM (
      SELECT * FROM sqlassay_offenders
      LIMIT 5
    )
  ) END)
  FROM (SELECT failures, CASE WHEN failures > 0 THEN 'fail' ELSE 'pass' END AS status FROM (SELECT count(*) AS failures FROM sqlassay_offenders))
  WHERE sqlassay_written('gold.fleet_vans')
), sqlassay_of('check_gold_fleet_vans_duplicate_key'));

-- check_gold_fleet_vans_post_run (check, _config.fleet.yml)
SET VARIABLE sqlassay_9076d5e49dcff743 = coalesce((
  SELECT sqlassay_result(status, failures, message) FROM (
    SELECT
      CASE
        WHEN count(CASE WHEN verdict NOT IN ('fail', 'warning') THEN 1 END) > 0 THEN 'error'
        WHEN count(CASE WHEN verdict = 'fail' THEN 1 END) > 0 THEN 'fail'
        WHEN count(*) > 0 THEN 'warn'
        ELSE 'pass'
      END AS status,
      count(*) AS failures,
      string_agg(DISTINCT reason, '; ' ORDER BY reason) AS message
    FROM (
      SELECT verdict, CASE
        WHEN verdict IN ('fail', 'warning') THEN said
        ELSE 'unknown __action ' || verdict || ' ' || '(use fail, warning, ok or pass): ' || said
      END AS reason
      FROM (
        SELECT
          lower(trim(CAST(sqlassay_row.__action AS VARCHAR) COLLATE "binary")) AS verdict,
          coalesce(CAST(sqlassay_row.__message AS VARCHAR) COLLATE "binary", 'no message') AS said
        FROM (
SELECT
  'warning' AS __action,
  'van ' || __key || ' is due for replacement' AS __message
FROM gold.fleet_vans
WHERE
  km > 200000
        ) AS sqlassay_row
      ) AS returned
      WHERE verdict NOT IN ('ok', 'pass')
    ) AS objections
  )
  WHERE sqlassay_written('gold.fleet_vans')
), sqlassay_of('check_gold_fleet_vans_post_run'));
SET VARIABLE sqlassay_97ca495c26708bf7 = (
  SELECT CASE
    WHEN objectors <> '' THEN sqlassay_result('skipped', NULL, 'blocked by ' || objectors)
    WHEN total IS NOT NULL
      AND sqlassay_clear('check_gold_fleet_vans_min_rows')
      AND sqlassay_clear('check_gold_fleet_vans_duplicate_key')
      AND sqlassay_clear('check_gold_fleet_vans_post_run')
      THEN sqlassay_result(CASE total WHEN 0 THEN 'warn' ELSE 'pass' END, NULL, CASE total WHEN 0 THEN 'no new rows: the old ones are kept' ELSE total || CASE total WHEN 1 THEN ' row' ELSE ' rows' END || ' written, then rolled back' END)
    ELSE sqlassay_of('gold.fleet_vans')
  END
  FROM (
    SELECT
      CAST(sqlassay_of('gold.fleet_vans') ->> 'written' AS BIGINT) AS total,
      concat_ws(', ',
        CASE WHEN sqlassay_objects('check_gold_fleet_vans_min_rows') THEN 'check_gold_fleet_vans_min_rows' END,
        CASE WHEN sqlassay_objects('check_gold_fleet_vans_duplicate_key') THEN 'check_gold_fleet_vans_duplicate_key' END,
        CASE WHEN sqlassay_objects('check_gold_fleet_vans_post_run') THEN 'check_gold_fleet_vans_post_run' END
      ) AS objectors,
      CAST(sqlassay_of('gold.fleet_vans') ->> 'transaction' AS UBIGINT) AS transaction
  )
);

-- build_gold_fleet_depots (build, _config.fleet.yml)
DROP VIEW IF EXISTS temp.main.sqlassay_gold_fleet_depots_827eb1d979;
CREATE OR REPLACE TEMP VIEW sqlassay_gold_fleet_depots_827eb1d979 AS
SELECT
  depot,
  COUNT(*) AS vans
FROM gold.fleet_vans
GROUP BY ALL;
SET VARIABLE sqlassay_87a915291d4f4782 = coalesce((
  SELECT sqlassay_with(sqlassay_result('pass', NULL, 'a view'),
    'columns', (SELECT list(lower(column_name)) FROM (DESCRIBE temp.main.sqlassay_gold_fleet_depots_827eb1d979)))
  FROM (SELECT count(*) AS total FROM temp.main.sqlassay_gold_fleet_depots_827eb1d979 WHERE false)
  WHERE sqlassay_clear('gold.fleet_vans')
), sqlassay_of('build_gold_fleet_depots'));
CREATE SCHEMA IF NOT EXISTS "gold";
CREATE VIEW IF NOT EXISTS "gold"."fleet_depots" AS
SELECT * FROM (
SELECT
  depot,
  COUNT(*) AS vans
FROM gold.fleet_vans
GROUP BY ALL
) LIMIT 0;

-- gold.fleet_depots (write, _config.fleet.yml)
CREATE SCHEMA IF NOT EXISTS "sqlassay_0be8af6012e6d707";
SET VARIABLE sqlassay_bb57daf7bfaf40e3 = (
  SELECT CASE
    WHEN NOT (
      sqlassay_clear('build_gold_fleet_depots')
    ) THEN NULL
    ELSE sqlassay_with(sqlassay_result('error', NULL, 'not run'), 'transaction', txid_current())
  END
);
SET VARIABLE sqlassay_bb57daf7bfaf40e3 = sqlassay_with(sqlassay_of('gold.fleet_depots'), 'before', (
  SELECT coalesce(max(view_oid), 0) FROM duckdb_views()
  WHERE database_name = current_database() AND lower(schema_name || '.' || view_name) = 'gold.fleet_depots'
));
SET VARIABLE sqlassay_search_path = current_setting('search_path');
SET search_path = concat_ws(',', CASE WHEN sqlassay_writing('gold.fleet_depots') THEN '"gold"' ELSE '"sqlassay_0be8af6012e6d707"' END,
  nullif(getvariable('sqlassay_search_path'), ''));
CREATE OR REPLACE VIEW "fleet_depots" AS 
SELECT
  depot,
  COUNT(*) AS vans
FROM gold.fleet_vans
GROUP BY ALL;
SET VARIABLE sqlassay_steered = CASE
  WHEN lower(current_schema()) NOT IN ('gold', 'sqlassay_0be8af6012e6d707')
  THEN error('sqlassay: the view went astray')
END;
SET search_path = getvariable('sqlassay_search_path');
DROP SCHEMA "sqlassay_0be8af6012e6d707" CASCADE;
SET VARIABLE sqlassay_bb57daf7bfaf40e3 = CASE
  WHEN NOT (sqlassay_writing('gold.fleet_depots')) THEN sqlassay_of('gold.fleet_depots')
  WHEN (
      SELECT coalesce(max(view_oid), 0) FROM duckdb_views()
      WHERE database_name = current_database() AND lower(schema_name || '.' || view_name) = 'gold.fleet_depots'
    ) <> CAST(sqlassay_of('gold.fleet_depots') ->> 'before' AS BIGINT)
    THEN sqlassay_with(sqlassay_of('gold.fleet_depots'), 'written', 0)
  ELSE sqlassay_of('gold.fleet_depots')
END;
SET VARIABLE sqlassay_bb57daf7bfaf40e3 = (
  SELECT CASE
    WHEN total IS NOT NULL
      THEN sqlassay_result('pass', NULL, 'view defined, then rolled back')
    ELSE sqlassay_of('gold.fleet_depots')
  END
  FROM (
    SELECT
      CAST(sqlassay_of('gold.fleet_depots') ->> 'written' AS BIGINT) AS total,
      CAST(sqlassay_of('gold.fleet_depots') ->> 'transaction' AS UBIGINT) AS transaction
  )
);
ROLLBACK;

-- The report. The last statement raises if the run failed.
SET SESSION TimeZone = getvariable('sqlassay_zone');
RESET VARIABLE sqlassay_report;
SET VARIABLE sqlassay_report = (
  WITH node AS (
    SELECT row_number() OVER () AS position, * FROM (VALUES
      ('build_gold_fleet_vans', ARRAY[]::TEXT[]),
      ('check_gold_fleet_vans_not_null_depot', ARRAY['build_gold_fleet_vans']),
      ('check_gold_fleet_vans_post_run', ARRAY['build_gold_fleet_vans', 'check_gold_fleet_vans_not_null_depot', 'gold.fleet_vans']),
      ('check_gold_fleet_vans_min_rows', ARRAY['build_gold_fleet_vans', 'check_gold_fleet_vans_not_null_depot', 'gold.fleet_vans']),
      ('check_gold_fleet_vans_duplicate_key', ARRAY['build_gold_fleet_vans', 'check_gold_fleet_vans_not_null_depot', 'gold.fleet_vans']),
      ('gold.fleet_vans', ARRAY['build_gold_fleet_vans', 'check_gold_fleet_vans_not_null_depot']),
      ('build_gold_fleet_depots', ARRAY['gold.fleet_vans']),
      ('gold.fleet_depots', ARRAY['build_gold_fleet_depots'])
    ) AS listed (name, needs)
  ),
  result AS (
    SELECT name, kept ->> 'status' AS status, CAST(kept ->> 'failures' AS BIGINT) AS failures,
      kept ->> 'message' AS message, coalesce(kept ->> 'sample', sampled) AS sample, CAST(kept ->> 'clear' AS BOOLEAN) AS clear
    FROM (
      SELECT node.name, sqlassay_current(TRY_CAST(variable.value AS JSON)) AS kept,
        CASE WHEN kept IS NOT NULL AND left(drawn.value, 36) = getvariable('sqlassay_run') THEN drawn.value[37:] END AS sampled
      FROM node JOIN duckdb_variables() AS variable ON variable.name = sqlassay_variable(node.name)
      LEFT JOIN duckdb_variables() AS drawn ON drawn.name = variable.name || '_sample'
    )
  )
  SELECT list(outcome) FROM (
    SELECT
      node.position,
      node.name AS node,
      coalesce(result.status, CASE WHEN blocker.names IS NULL THEN 'error' ELSE 'skipped' END) AS status,
      result.failures,
      CASE
        WHEN result.status IS NOT NULL THEN result.message
        ELSE coalesce('blocked by ' || left(blocker.names, 1000), 'not run')
      END AS message,
      result.sample
    FROM node
    LEFT JOIN result ON result.name = node.name
    LEFT JOIN (
      SELECT edge.name, coalesce(
        string_agg(need, ', ' ORDER BY need) FILTER (WHERE result.status IS NOT NULL),
        string_agg(need, ', ' ORDER BY need)
      ) AS names
      FROM (SELECT name, CAST(unnest(needs) AS VARCHAR) COLLATE "binary" AS need FROM node) AS edge
      LEFT JOIN result ON result.name = edge.need
      WHERE result.clear IS NOT TRUE
      GROUP BY edge.name
    ) AS blocker ON blocker.name = node.name
  ) AS outcome
);
SELECT node, status, failures, message, sample
FROM (SELECT unnest(getvariable('sqlassay_report'), recursive := true))
ORDER BY position;
SET VARIABLE sqlassay_run = (
  WITH outcome AS (SELECT unnest(getvariable('sqlassay_report'), recursive := true))
  SELECT error('sqlassay: ' || complaint) FROM (
    SELECT CASE
      WHEN count(*) = 0 THEN 'there is no report'
      ELSE left(string_agg(node || ' (' || status || ')', ', ' ORDER BY position)
        FILTER (WHERE status IN ('fail', 'error')), 1000)
    END
    FROM outcome
  ) AS found (complaint)
  WHERE complaint IS NOT NULL
);
