-- test.sql for duckdb, compiled by sqlassay. Edit the project, not this file.
--
-- Run it:
--   duckdb -box <database> < test.sql
--
-- Reads:
--   billing.accounts
--   billing.invoices
--
-- Writes:
--   nothing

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
CREATE OR REPLACE TEMP MACRO sqlassay_fits_double(value) AS
  regexp_full_match(typeof(value), '.*INT|U?INTEGER|DOUBLE|DECIMAL.([0-9]|1[0-5]),[0-9]+.');
CREATE OR REPLACE TEMP MACRO sqlassay_is_number(value) AS
  sqlassay_fits_double(value) OR typeof(value) LIKE 'DECIMAL%';
CREATE OR REPLACE TEMP MACRO sqlassay_is_finite(value) AS
  typeof(value) <> 'DOUBLE' OR isfinite(TRY_CAST(value AS DOUBLE));
CREATE OR REPLACE TEMP MACRO sqlassay_holds(value, number) AS
  CASE WHEN sqlassay_is_number(value) THEN TRY_CAST(TRY(cast_to_type(number, value)) AS DOUBLE) = CAST(number AS DOUBLE) END;
CREATE OR REPLACE TEMP MACRO sqlassay_number(value) AS
  concat(TRY_CAST(CAST(value AS VARCHAR) AS DOUBLE) + 0.0, ' ',
    trim(regexp_replace(CAST(value AS VARCHAR), '[eE].*|[^0-9]', '', 'g'), '0'));
CREATE OR REPLACE TEMP MACRO sqlassay_time(value) AS
  CASE WHEN regexp_full_match(value, '[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])([ T]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?(Z|[-+](0[0-9]|1[0-5])(:?[0-5][0-9])?)?)?)?')
    THEN TRY_CAST(value AS TIMESTAMPTZ) END;

-- check_billing_invoices_unique_id (check, checks/invoices.yml)
SET VARIABLE sqlassay_de8805120d9a9379 = (
  WITH sqlassay_offenders AS MATERIALIZED (
    SELECT sqlassay_row."id"
    FROM "billing"."invoices" AS sqlassay_row
    WHERE sqlassay_fingerprint(sqlassay_row."id") IN (
      SELECT fingerprint FROM (SELECT sqlassay_fingerprint(sqlassay_row."id") AS fingerprint FROM "billing"."invoices" AS sqlassay_row)
      QUALIFY fingerprint = lag(fingerprint) OVER (ORDER BY fingerprint)
    )
    GROUP BY
      sqlassay_exact(sqlassay_row."id"),
      sqlassay_row."id"
    HAVING count(*) > 1
  )
  SELECT sqlassay_with(sqlassay_counted(status, failures, 'key appears more than once', 'keys appear more than once'), 'sample', CASE WHEN status <> 'pass' THEN (
    SELECT CAST(to_json(list(struct_pack(*COLUMNS(*)))) AS VARCHAR) FROM (
      SELECT * FROM sqlassay_offenders
      LIMIT 5
    )
  ) END)
  FROM (SELECT failures, CASE WHEN failures > 0 THEN 'fail' ELSE 'pass' END AS status FROM (SELECT count(*) AS failures FROM sqlassay_offenders))
);

-- check_billing_invoices_references_account_id (check, checks/invoices.yml)
SET VARIABLE sqlassay_35a1285be1918859 = (
  SELECT sqlassay_counted(CASE WHEN failures > 0 THEN 'fail' ELSE 'pass' END, failures, 'row has no parent in billing.accounts', 'rows have no parent in billing.accounts')
  FROM (
    SELECT count(*) AS failures FROM (
      SELECT sqlassay_row."account_id"
      FROM "billing"."invoices" AS sqlassay_row
      WHERE sqlassay_row."account_id" IS NOT NULL AND NOT EXISTS (
        SELECT 1 FROM "billing"."accounts" AS sqlassay_parent
        WHERE CASE WHEN (typeof(sqlassay_row."account_id") = 'VARCHAR' OR typeof(sqlassay_row."account_id") LIKE 'ENUM%') OR (typeof(sqlassay_parent."id") = 'VARCHAR' OR typeof(sqlassay_parent."id") LIKE 'ENUM%')
            THEN CAST(sqlassay_row."account_id" AS VARCHAR) COLLATE "binary" = CAST(sqlassay_parent."id" AS VARCHAR) COLLATE "binary" ELSE sqlassay_row."account_id" = sqlassay_parent."id" END
      )
    ) AS sqlassay_row
  )
);
SET VARIABLE sqlassay_35a1285be1918859_sample = getvariable('sqlassay_run') || (FROM query(
  CASE WHEN json_extract_string(getvariable('sqlassay_35a1285be1918859'), 'status') IN ('fail', 'warn') THEN $sql$
    SELECT CAST(to_json(list(struct_pack(*COLUMNS(*)))) AS VARCHAR) FROM (
      SELECT DISTINCT * FROM (
        SELECT * FROM (
          SELECT sqlassay_row."account_id"
          FROM "billing"."invoices" AS sqlassay_row
          WHERE sqlassay_row."account_id" IS NOT NULL AND NOT EXISTS (
            SELECT 1 FROM "billing"."accounts" AS sqlassay_parent
            WHERE CASE WHEN (typeof(sqlassay_row."account_id") = 'VARCHAR' OR typeof(sqlassay_row."account_id") LIKE 'ENUM%') OR (typeof(sqlassay_parent."id") = 'VARCHAR' OR typeof(sqlassay_parent."id") LIKE 'ENUM%')
                THEN CAST(sqlassay_row."account_id" AS VARCHAR) COLLATE "binary" = CAST(sqlassay_parent."id" AS VARCHAR) COLLATE "binary" ELSE sqlassay_row."account_id" = sqlassay_parent."id" END
          )
        ) AS sqlassay_row
        LIMIT 1000
      ) AS sqlassay_row
      LIMIT 5
    )$sql$
  ELSE 'SELECT NULL' END));

-- check_billing_invoices_range_total (check, checks/invoices.yml)
SET VARIABLE sqlassay_191faf8a1cdc9bca = (
  SELECT sqlassay_counted(CASE WHEN failures > 0 THEN 'fail' ELSE 'pass' END, failures, 'row has total out of range', 'rows have total out of range')
  FROM (
    SELECT count(*) AS failures FROM "billing"."invoices" AS sqlassay_row
    WHERE (CASE WHEN sqlassay_holds(sqlassay_row."total", '0')
    THEN if(sqlassay_is_finite(sqlassay_row."total"), sqlassay_row."total" < cast_to_type('0', sqlassay_row."total"), sqlassay_row."total" IS NOT NULL)
    ELSE CASE
      WHEN sqlassay_row."total" IS NULL THEN 0
      WHEN sqlassay_is_number(sqlassay_row."total") AND sqlassay_is_finite(sqlassay_row."total") AND TRY_CAST(sqlassay_row."total" AS DOUBLE) > 0 AND TRY_CAST(sqlassay_row."total" AS DOUBLE) < 1e308 THEN 0
      WHEN NOT (regexp_full_match(CAST(sqlassay_row."total" AS VARCHAR) COLLATE "binary", '[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{1,3})?')) THEN 1
      WHEN (TRY_CAST(CAST(sqlassay_row."total" AS VARCHAR) COLLATE "binary" AS DOUBLE) > TRY_CAST(CAST('0' AS VARCHAR) COLLATE "binary" AS DOUBLE) OR TRY_CAST(CAST(sqlassay_row."total" AS VARCHAR) COLLATE "binary" AS DOUBLE) = TRY_CAST(CAST('0' AS VARCHAR) COLLATE "binary" AS DOUBLE)
          AND TRY_CAST(CAST(sqlassay_row."total" AS VARCHAR) COLLATE "binary" AS DECIMAL(38, 18)) >= TRY_CAST(CAST('0' AS VARCHAR) COLLATE "binary" AS DECIMAL(38, 18))) THEN 0
      ELSE 1
    END = 1 END)
  )
);
SET VARIABLE sqlassay_191faf8a1cdc9bca_sample = getvariable('sqlassay_run') || (FROM query(
  CASE WHEN json_extract_string(getvariable('sqlassay_191faf8a1cdc9bca'), 'status') IN ('fail', 'warn') THEN $sql$
    SELECT CAST(to_json(list(struct_pack(*COLUMNS(*)))) AS VARCHAR) FROM (
      SELECT DISTINCT sqlassay_row."total" FROM (
        SELECT * FROM "billing"."invoices" AS sqlassay_row
        WHERE (CASE WHEN sqlassay_holds(sqlassay_row."total", '0')
        THEN if(sqlassay_is_finite(sqlassay_row."total"), sqlassay_row."total" < cast_to_type('0', sqlassay_row."total"), sqlassay_row."total" IS NOT NULL)
        ELSE CASE
          WHEN sqlassay_row."total" IS NULL THEN 0
          WHEN sqlassay_is_number(sqlassay_row."total") AND sqlassay_is_finite(sqlassay_row."total") AND TRY_CAST(sqlassay_row."total" AS DOUBLE) > 0 AND TRY_CAST(sqlassay_row."total" AS DOUBLE) < 1e308 THEN 0
          WHEN NOT (regexp_full_match(CAST(sqlassay_row."total" AS VARCHAR) COLLATE "binary", '[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{1,3})?')) THEN 1
          WHEN (TRY_CAST(CAST(sqlassay_row."total" AS VARCHAR) COLLATE "binary" AS DOUBLE) > TRY_CAST(CAST('0' AS VARCHAR) COLLATE "binary" AS DOUBLE) OR TRY_CAST(CAST(sqlassay_row."total" AS VARCHAR) COLLATE "binary" AS DOUBLE) = TRY_CAST(CAST('0' AS VARCHAR) COLLATE "binary" AS DOUBLE)
              AND TRY_CAST(CAST(sqlassay_row."total" AS VARCHAR) COLLATE "binary" AS DECIMAL(38, 18)) >= TRY_CAST(CAST('0' AS VARCHAR) COLLATE "binary" AS DECIMAL(38, 18))) THEN 0
          ELSE 1
        END = 1 END)
        LIMIT 1000
      ) AS sqlassay_row
      LIMIT 5
    )$sql$
  ELSE 'SELECT NULL' END));

-- check_billing_invoices_paid_in_full (check, checks/invoices.yml)
-- Rounding leaves a few short.
SET VARIABLE sqlassay_9e4d080fb9637796 = (
  SELECT sqlassay_counted(CASE WHEN failures > 0 AND failures * 200 > (
    SELECT count(*) * 1 FROM (SELECT * FROM "billing"."invoices" AS sqlassay_row WHERE (status = 'settled')) AS sqlassay_row
  ) THEN 'fail' WHEN failures > 0 THEN 'warn' ELSE 'pass' END, failures, 'row breaks the condition', 'rows break the condition')
  FROM (
    SELECT count(*) AS failures FROM "billing"."invoices" AS sqlassay_row
    WHERE (CASE WHEN (status = 'settled') THEN CASE WHEN (paid >= total) THEN 0 ELSE 1 END END = 1)
  )
);
SET VARIABLE sqlassay_9e4d080fb9637796_sample = getvariable('sqlassay_run') || (FROM query(
  CASE WHEN json_extract_string(getvariable('sqlassay_9e4d080fb9637796'), 'status') IN ('fail', 'warn') THEN $sql$
    SELECT CAST(to_json(list(struct_pack(*COLUMNS(*)))) AS VARCHAR) FROM (
      SELECT * FROM "billing"."invoices" AS sqlassay_row
      WHERE (CASE WHEN (status = 'settled') THEN CASE WHEN (paid >= total) THEN 0 ELSE 1 END END = 1)
      LIMIT 5
    )$sql$
  ELSE 'SELECT NULL' END));

-- check_billing_invoices_freshness_issued_at (check, checks/invoices.yml)
SET VARIABLE sqlassay_8763993ddf25258b = (
  SELECT sqlassay_result(status, failures, message) FROM (
    SELECT
      CASE WHEN problem IS NULL THEN 'pass' ELSE 'fail' END AS status,
      CASE WHEN problem IS NULL THEN 0 ELSE 1 END AS failures,
      coalesce(problem, 'the newest value, ' || CAST(newest AS TEXT) || ', is' || ' within 3d') AS message
    FROM (
      SELECT newest, CASE
        WHEN unreadable > 0 THEN 'values that are not ISO dates or timestamps: ' || unreadable
        WHEN newest IS NULL THEN 'there is no value'
        WHEN newest < now() - INTERVAL '259200.000 seconds'
          THEN 'the newest value, ' || CAST(newest AS TEXT) || ', is' || ' older than 3d'
      END AS problem
      FROM (
        SELECT max(moment) AS newest, count(*) - count(moment) AS unreadable
        FROM (
          SELECT CAST(max(sqlassay_row."issued_at") AS TIMESTAMPTZ) AS moment FROM "billing"."invoices" AS sqlassay_row
          WHERE NOT (typeof(sqlassay_row."issued_at") = 'VARCHAR' OR typeof(sqlassay_row."issued_at") LIKE 'ENUM%')
          HAVING max(sqlassay_row."issued_at") IS NOT NULL
          UNION ALL
          SELECT sqlassay_time(CAST(sqlassay_row."issued_at" AS VARCHAR) COLLATE "binary")
          FROM "billing"."invoices" AS sqlassay_row
          WHERE (typeof(sqlassay_row."issued_at") = 'VARCHAR' OR typeof(sqlassay_row."issued_at") LIKE 'ENUM%') AND sqlassay_row."issued_at" IS NOT NULL
        ) AS moments
      ) AS found
    ) AS measured
  )
);

-- The report. The last statement raises if the run failed.
SET SESSION TimeZone = getvariable('sqlassay_zone');
RESET VARIABLE sqlassay_report;
SET VARIABLE sqlassay_report = (
  WITH node AS (
    SELECT row_number() OVER () AS position, * FROM (VALUES
      ('check_billing_invoices_unique_id', ARRAY[]::TEXT[]),
      ('check_billing_invoices_references_account_id', ARRAY[]::TEXT[]),
      ('check_billing_invoices_range_total', ARRAY[]::TEXT[]),
      ('check_billing_invoices_paid_in_full', ARRAY[]::TEXT[]),
      ('check_billing_invoices_freshness_issued_at', ARRAY[]::TEXT[])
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
