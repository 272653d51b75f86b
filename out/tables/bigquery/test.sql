-- test.sql for bigquery, compiled by sqlassay. Edit the project, not this file.
-- Run it: bq query --nouse_legacy_sql --max_rows=100000 < test.sql
-- Reads: billing.accounts
--        billing.invoices
-- Writes: nothing

-- MACHINERY. Each check adds its verdict to a log. A variable holds 1 MB, so samples may fill only half of it.
DECLARE sqlassay_log ARRAY<STRUCT<node STRING, status STRING, failures INT64, message STRING, drawn STRING,
  total INT64, seconds FLOAT64>>;
DECLARE sqlassay_node STRUCT<name STRING, began TIMESTAMP>; DECLARE sqlassay_failed STRING;
SET sqlassay_log = [];
SET @@time_zone = 'UTC';
CREATE OR REPLACE TEMP FUNCTION sqlassay_add(log ANY TYPE, node ANY TYPE, status STRING, failures INT64, message STRING,
  drawn STRING, total INT64) AS ((SELECT log || [(node.name, status, failures, message,
  if(byte_length(to_json_string(log) || cut) < 500000, '[' || cut || ']', NULL), total, unix_millis(node.began) / 1e3)]
  FROM (SELECT regexp_replace(drawn, r'("([^"\\]|\\u....|\\[^u]){0,1000})([^"\\]|\\.)*"', r'\1"') AS cut)));
CREATE OR REPLACE TEMP FUNCTION sqlassay_erred(log ANY TYPE, node ANY TYPE, message STRING) AS (
  sqlassay_add(log, node, 'error', NULL, left(message, 500), NULL, NULL));
CREATE OR REPLACE TEMP FUNCTION sqlassay_count(log ANY TYPE, node ANY TYPE, n INT64, drawn STRING, total INT64,
  one STRING, many STRING, grade STRING) AS (sqlassay_add(log, node, coalesce(grade, if(n > 0, 'fail', 'pass')), n,
  concat(nullif(n, 0), ' ', if(n = 1, one, many)), drawn, total));

-- A row access policy could hide offending rows. BigQuery refuses to sample a table that has one.
CREATE OR REPLACE TEMP FUNCTION sqlassay_rls(log ANY TYPE, name STRING, reason STRING) AS (if(
  regexp_contains(reason, '(?i)row[- ](level|access)'), sqlassay_erred(log, STRUCT(name, current_timestamp() AS began),
  format('a row access policy may hide rows of %s; row_security: true accepts that', replace(name, '`', ''))), log));
BEGIN ASSERT NOT EXISTS (SELECT 1 FROM `billing`.`invoices` TABLESAMPLE SYSTEM (1 PERCENT) LIMIT 0);
EXCEPTION WHEN ERROR THEN SET sqlassay_log = sqlassay_rls(sqlassay_log, '`billing`.`invoices`', @@error.message); END;
BEGIN ASSERT NOT EXISTS (SELECT 1 FROM `billing`.`accounts` TABLESAMPLE SYSTEM (1 PERCENT) LIMIT 0);
EXCEPTION WHEN ERROR THEN SET sqlassay_log = sqlassay_rls(sqlassay_log, '`billing`.`accounts`', @@error.message); END;

-- check_billing_invoices_unique_id (check, checks/invoices.yml)
-- unique: [id]
BEGIN SET sqlassay_node = ('check_billing_invoices_unique_id', current_timestamp());
  SET sqlassay_log = (WITH sqlassay_found AS (
      SELECT `id` FROM `billing`.`invoices`
      GROUP BY `id`, if(typeof(`id`) LIKE '%STRING%', to_json_string(`id`), NULL) HAVING count(*) > 1)
    SELECT sqlassay_count(sqlassay_log, sqlassay_node, count(*), string_agg(DISTINCT to_json_string(r) LIMIT 5), NULL,
      'key appears more than once', 'keys appear more than once', NULL) FROM sqlassay_found r);
EXCEPTION WHEN ERROR THEN SET sqlassay_log = sqlassay_erred(sqlassay_log, sqlassay_node, @@error.message); END;

-- check_billing_invoices_references_account_id (check, checks/invoices.yml)
-- references: {columns: [account_id], to: billing.accounts, to_columns: [id]}
BEGIN SET sqlassay_node = ('check_billing_invoices_references_account_id', current_timestamp());
  SET sqlassay_log = (WITH sqlassay_found AS (
      SELECT `account_id` FROM (
        SELECT `account_id`, CASE
          WHEN typeof(`account_id`) IN ('INT64', 'NUMERIC', 'BIGNUMERIC', 'FLOAT64')
            THEN regexp_replace(format('%t', `account_id`), '[.]0$', '')
          WHEN typeof(`account_id`) IN ('DATE', 'DATETIME', 'TIMESTAMP')
            THEN regexp_replace(CAST(SAFE_CAST(format('%t', `account_id`) AS TIMESTAMP) AS STRING),
            ' 00:00:00([.]0+)?[-+Z].*', '')
          WHEN typeof(`account_id`) LIKE '%<%' THEN to_json_string(`account_id`)
            ELSE format('%t', `account_id`) END AS sqlassay_ours
        FROM `billing`.`invoices` WHERE `account_id` IS NOT NULL) AS sqlassay_child
      WHERE NOT EXISTS (SELECT 1 FROM (
        SELECT CASE
          WHEN typeof(p.`id`) IN ('INT64', 'NUMERIC', 'BIGNUMERIC', 'FLOAT64')
            THEN regexp_replace(format('%t', p.`id`), '[.]0$', '')
          WHEN typeof(p.`id`) IN ('DATE', 'DATETIME', 'TIMESTAMP')
            THEN regexp_replace(CAST(SAFE_CAST(format('%t', p.`id`) AS TIMESTAMP) AS STRING),
            ' 00:00:00([.]0+)?[-+Z].*', '')
          WHEN typeof(p.`id`) LIKE '%<%' THEN to_json_string(p.`id`) ELSE format('%t', p.`id`) END AS sqlassay_theirs
        FROM `billing`.`accounts` AS p WHERE p.`id` IS NOT NULL) AS parent WHERE sqlassay_ours = sqlassay_theirs))
    SELECT sqlassay_count(sqlassay_log, sqlassay_node, count(*), string_agg(DISTINCT to_json_string(r) LIMIT 5), NULL,
      'row has no parent in billing.accounts', 'rows have no parent in billing.accounts', NULL) FROM sqlassay_found r);
EXCEPTION WHEN ERROR THEN SET sqlassay_log = sqlassay_erred(sqlassay_log, sqlassay_node, @@error.message); END;

-- check_billing_invoices_range_total (check, checks/invoices.yml)
-- range: {column: total, min: 0}
BEGIN SET sqlassay_node = ('check_billing_invoices_range_total', current_timestamp());
  SET sqlassay_log = (WITH sqlassay_found AS (
      SELECT `total` FROM `billing`.`invoices` WHERE `total` IS NOT NULL AND coalesce(CASE
        WHEN NOT typeof(`total`) IN ('INT64', 'NUMERIC', 'BIGNUMERIC', 'FLOAT64', 'STRING')
          THEN error('a number cannot be read as ' || typeof(`total`))
        WHEN NOT regexp_contains(format('%t', `total`), r'^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{1,3})?$')
          THEN true
        WHEN typeof(`total`) IN ('FLOAT64') THEN SAFE_CAST(format('%t', `total`) AS FLOAT64) < 0
        WHEN SAFE_CAST(format('%t', `total`) AS FLOAT64) NOT IN (0) THEN SAFE_CAST(format('%t', `total`) AS FLOAT64) < 0
        ELSE SAFE_CAST(format('%t', `total`) AS BIGNUMERIC) < 0 END, true))
    SELECT sqlassay_count(sqlassay_log, sqlassay_node, count(*), string_agg(DISTINCT to_json_string(r) LIMIT 5),
      (SELECT count(*) AS total FROM `billing`.`invoices`),
      'row has total out of range', 'rows have total out of range', NULL) FROM sqlassay_found r);
EXCEPTION WHEN ERROR THEN SET sqlassay_log = sqlassay_erred(sqlassay_log, sqlassay_node, @@error.message); END;

-- check_billing_invoices_paid_in_full (check, checks/invoices.yml)
-- expression: {name: paid_in_full, sql: paid >= total, where: status = 'settled', warn_above: 0, fail_above: 0.5%}
-- Rounding leaves a few short.
BEGIN SET sqlassay_node = ('check_billing_invoices_paid_in_full', current_timestamp());
  SET sqlassay_log = (SELECT sqlassay_count(sqlassay_log, sqlassay_node, failures, NULL, total,
      'row breaks the condition', 'rows break the condition',
        CASE WHEN failures > total * BIGNUMERIC '0.5' / 100 THEN 'fail'
      WHEN failures > 0 THEN 'warn' ELSE 'pass' END)
    FROM (SELECT count(CASE WHEN NOT coalesce((paid >= total), false) THEN 1 END) AS failures, count(*) AS total
    FROM `billing`.`invoices` AS sqlassay_row WHERE (status = 'settled')));
  IF (array_last(sqlassay_log).status <> 'pass') THEN SET sqlassay_log = (WITH sqlassay_found AS (
      SELECT * FROM `billing`.`invoices` AS sqlassay_row
      WHERE (status = 'settled') AND NOT coalesce((paid >= total), false))
    SELECT sqlassay_add(sqlassay_log, sqlassay_node, NULL, NULL, NULL, drawn, NULL)
    FROM (SELECT string_agg(to_json_string(r)) AS drawn FROM (SELECT * FROM sqlassay_found LIMIT 5) r)); END IF;
EXCEPTION WHEN ERROR THEN SET sqlassay_log = sqlassay_erred(sqlassay_log, sqlassay_node, @@error.message); END;

-- check_billing_invoices_freshness_issued_at (check, checks/invoices.yml)
-- freshness: {column: issued_at, max_age: 3d}
BEGIN SET sqlassay_node = ('check_billing_invoices_freshness_issued_at', current_timestamp());
  SET sqlassay_log = (WITH sqlassay_found AS (
      SELECT max(CASE WHEN moment <= timestamp_add(current_timestamp(), INTERVAL 24 HOUR) THEN moment END) AS newest,
        count(CASE WHEN moment > timestamp_add(current_timestamp(), INTERVAL 24 HOUR) THEN 1 END) AS ahead,
        count(*) - count(moment) AS unreadable, timestamp_sub(current_timestamp(), INTERVAL 72 HOUR) AS oldest_allowed
      FROM (SELECT CASE WHEN typeof(`issued_at`) IN ('DATE', 'DATETIME', 'TIMESTAMP')
        THEN SAFE_CAST(format('%t', `issued_at`) AS TIMESTAMP)
            WHEN regexp_contains(format('%t', `issued_at`), r'^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])'
              || r'([ T]([01]\d|2[0-3]):[0-5]\d(:[0-5]\d([.]\d+)?(Z|[-+](0\d|1[0-5])(:?[0-5]\d)?)?)?)?$')
            THEN SAFE_CAST(regexp_replace(regexp_replace(format('%t', `issued_at`), '^.{16}$', r'\0:00'),
              r'([.]\d{6})\d+', r'\1') AS TIMESTAMP) END AS moment
        FROM `billing`.`invoices` WHERE `issued_at` IS NOT NULL) AS moments)
    SELECT sqlassay_add(sqlassay_log, sqlassay_node, status, failures, message, NULL, NULL)
    FROM (SELECT CASE WHEN unreadable > 0 OR newest IS NULL OR newest < oldest_allowed THEN 1 ELSE 0 END AS failures,
      concat(CASE WHEN unreadable > 0 THEN concat('values that are not ISO dates or timestamps: ', unreadable)
        WHEN newest IS NULL THEN 'there is no value'
        WHEN newest < oldest_allowed THEN concat('the newest value, ', CAST(newest AS STRING), ', is older than 3d')
        ELSE concat('the newest value, ', CAST(newest AS STRING), ', is within 3d') END,
        CASE WHEN ahead > 0 THEN concat('; ignored as more than 24 hours ahead: ', ahead) ELSE '' END) AS message,
      CASE WHEN unreadable > 0 OR newest IS NULL OR newest < oldest_allowed THEN 'fail' ELSE 'pass' END AS status
        FROM sqlassay_found AS found));
EXCEPTION WHEN ERROR THEN SET sqlassay_log = sqlassay_erred(sqlassay_log, sqlassay_node, @@error.message); END;

-- THE REPORT: the first entry of each node, or of a table that it reads. The last statement raises if the run failed.
SET sqlassay_log = ARRAY(SELECT AS STRUCT node, outcome AS status, failures,
  coalesce(words, CASE WHEN in_scope = 0 THEN 'no rows to check' END) AS message, entries, in_scope, spent FROM (
WITH listed AS (SELECT place, names[0] AS node, names[1] AS scope, subject FROM UNNEST([
  STRUCT(['check_billing_invoices_unique_id', '5ccc5c82', '`billing`.`invoices`'] AS names),
  STRUCT(['check_billing_invoices_references_account_id', '5ccc5c82', '`billing`.`invoices`', '`billing`.`accounts`']),
  STRUCT(['check_billing_invoices_range_total', '5ccc5c82', '`billing`.`invoices`']),
  STRUCT(['check_billing_invoices_paid_in_full', '5f0b5396', '`billing`.`invoices`']),
  STRUCT(['check_billing_invoices_freshness_issued_at', '5ccc5c82', '`billing`.`invoices`'])
]) WITH OFFSET AS place, UNNEST(names) AS subject),
logged AS (SELECT node, status, failures, message, drawn, total, coalesce(lead(seconds) OVER (ORDER BY turn),
  unix_millis(current_timestamp()) / 1e3) - seconds AS seconds, turn FROM UNNEST(sqlassay_log) WITH OFFSET AS turn)
SELECT place, listed.node, coalesce(status, 'error') AS outcome, failures,
  CASE WHEN status IS NULL THEN 'not run' ELSE message END AS words,
  CASE WHEN status IN ('fail', 'warn') THEN max(drawn) OVER (PARTITION BY place) END AS entries,
  CASE WHEN status IN ('pass', 'warn', 'fail') THEN max(total) OVER (PARTITION BY scope) END AS in_scope,
  round(sum(seconds) OVER (PARTITION BY place), 3) AS spent
FROM listed LEFT JOIN logged AS entry ON entry.node = subject WHERE true
QUALIFY row_number() OVER (PARTITION BY place ORDER BY status IS NULL, turn NULLS LAST) = 1) ORDER BY place);
SET sqlassay_failed = (SELECT if(countif(is_bad) = 0 AND count(*) = 5, NULL,
  format('sqlassay: %d of %d checks did not pass\n%t', countif(is_bad), count(*),
    string_agg(to_json_string(STRUCT(node, status, failures, message)), '\n' ORDER BY is_bad DESC, place)))
  FROM (SELECT *, status IN ('fail', 'error') AS is_bad FROM UNNEST(sqlassay_log) WITH OFFSET AS place));
SELECT node, status, failures, message, drawn AS sample, total AS `rows`, seconds
  FROM UNNEST(sqlassay_log) WITH OFFSET AS place ORDER BY place;
IF sqlassay_failed IS NOT NULL THEN RAISE USING MESSAGE = left(sqlassay_failed, 50000); END IF;
