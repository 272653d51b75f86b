-- test.sql for snowflake, compiled by sqlassay. Edit the project, not this file.
-- Run it: snow sql --silent --connection <name> -f test.sql
-- Reads: billing.accounts
--        billing.invoices
-- Writes: nothing

-- MACHINERY. Each check prepends [[node, start], status, failures, message, sample, rows, unit, units] to a log.
SET sqlassay_kept = 'no block has ended';
EXECUTE IMMEDIATE $$
DECLARE sqlassay_log ARRAY DEFAULT []; sqlassay_clean ARRAY DEFAULT []; sqlassay_node ARRAY DEFAULT [];
BEGIN
ALTER SESSION SET TIMEZONE='UTC', TIMESTAMP_INPUT_FORMAT='AUTO', TIME_INPUT_FORMAT='AUTO',
  DATE_OUTPUT_FORMAT='YYYY-MM-DD', TIME_OUTPUT_FORMAT='HH24:MI:SS.FF9', BINARY_OUTPUT_FORMAT='HEX',
  TIMESTAMP_NTZ_OUTPUT_FORMAT='YYYY-MM-DD HH24:MI:SS.FF9',
  TIMESTAMP_LTZ_OUTPUT_FORMAT='YYYY-MM-DD HH24:MI:SS.FF9TZH:TZM',
  TIMESTAMP_TZ_OUTPUT_FORMAT='YYYY-MM-DD HH24:MI:SS.FF9TZH:TZM', ROWS_PER_RESULTSET=0;

-- A row access policy could hide offending rows. A query's plan shows one.
BEGIN sqlassay_node := ['"BILLING"."INVOICES"', date_part(epoch_millisecond, sysdate())];
  IF (contains(SYSTEM$EXPLAIN_PLAN_JSON('SELECT 1 FROM "BILLING"."INVOICES"'), '(+ RowAccessPolicy)')) THEN
    sqlassay_log := array_prepend(sqlassay_log, [sqlassay_node, 'error', NULL,
  'a row access policy may hide rows of billing.invoices; row_security: true accepts that', NULL, NULL]); END IF;
EXCEPTION WHEN OTHER THEN sqlassay_log := array_prepend(sqlassay_log, [sqlassay_node, 'error', NULL, SQLERRM]); END;
BEGIN sqlassay_node := ['"BILLING"."ACCOUNTS"', date_part(epoch_millisecond, sysdate())];
  IF (contains(SYSTEM$EXPLAIN_PLAN_JSON('SELECT 1 FROM "BILLING"."ACCOUNTS"'), '(+ RowAccessPolicy)')) THEN
    sqlassay_log := array_prepend(sqlassay_log, [sqlassay_node, 'error', NULL,
  'a row access policy may hide rows of billing.accounts; row_security: true accepts that', NULL, NULL]); END IF;
EXCEPTION WHEN OTHER THEN sqlassay_log := array_prepend(sqlassay_log, [sqlassay_node, 'error', NULL, SQLERRM]); END;

-- check_billing_invoices_unique_id (check, checks/invoices.yml)
-- unique: [id]
BEGIN sqlassay_node := ['check_billing_invoices_unique_id', date_part(epoch_millisecond, sysdate())];
  sqlassay_log := (WITH sqlassay_found AS (
      SELECT "ID" FROM "BILLING"."INVOICES"
      GROUP BY "ID", iff(SYSTEM$TYPEOF("ID") LIKE 'VARCHAR%', COLLATE("ID"::VARCHAR, ''), NULL) HAVING count(*) > 1)
    SELECT array_prepend(:sqlassay_log, [:sqlassay_node, iff(failures > 0, 'fail', 'pass'), failures,
      NULL, drawn, NULL, 'key appears more than once', 'keys appear more than once'])
    FROM (SELECT (SELECT count(*) FROM sqlassay_found) AS failures, to_json(array_agg(o)) AS drawn FROM (
      SELECT DISTINCT object_construct_keep_null(*) AS o FROM (SELECT * FROM sqlassay_found LIMIT 1000) LIMIT 5)));
EXCEPTION WHEN OTHER THEN sqlassay_log := array_prepend(sqlassay_log, [sqlassay_node, 'error', NULL, SQLERRM]); END;

-- check_billing_invoices_references_account_id (check, checks/invoices.yml)
-- references: {columns: [account_id], to: billing.accounts, to_columns: [id]}
BEGIN sqlassay_node := ['check_billing_invoices_references_account_id', date_part(epoch_millisecond, sysdate())];
  sqlassay_log := (WITH sqlassay_found AS (
      SELECT "ACCOUNT_ID" FROM (
        SELECT "ACCOUNT_ID", CASE WHEN SYSTEM$TYPEOF("ACCOUNT_ID") RLIKE '(NUMBER|DECFLOAT).*'
          THEN regexp_replace(COLLATE("ACCOUNT_ID"::VARCHAR, ''), '[.]0*$|([.][0-9]*[1-9])0+$', '\\1')
          WHEN SYSTEM$TYPEOF("ACCOUNT_ID") RLIKE '(DATE|TIMESTAMP).*'
            THEN regexp_replace(CAST(TRY_CAST(COLLATE("ACCOUNT_ID"::VARCHAR, '') AS TIMESTAMP_LTZ) AS VARCHAR),
            ' 00:00:00([.]0+)?[-+Z].*', '')
          WHEN NOT SYSTEM$TYPEOF("ACCOUNT_ID") RLIKE '(FLOAT).*' THEN COLLATE("ACCOUNT_ID"::VARCHAR, '')
          WHEN abs(as_double(to_variant("ACCOUNT_ID"))) < 1e37 AND as_double(to_variant("ACCOUNT_ID")) % 1 = 0
            THEN as_double(to_variant("ACCOUNT_ID"))::NUMBER(38, 0)::VARCHAR
          WHEN as_double(to_variant("ACCOUNT_ID")) = TRY_CAST(COLLATE("ACCOUNT_ID"::VARCHAR, '') AS FLOAT)
            THEN COLLATE("ACCOUNT_ID"::VARCHAR, '')
            ELSE to_varchar(as_double(to_variant("ACCOUNT_ID")), 'TME') END AS sqlassay_ours
        FROM "BILLING"."INVOICES" WHERE "ACCOUNT_ID" IS NOT NULL) AS sqlassay_child
      WHERE NOT EXISTS (SELECT 1 FROM (
        SELECT CASE WHEN SYSTEM$TYPEOF(p."ID") RLIKE '(NUMBER|DECFLOAT).*'
          THEN regexp_replace(COLLATE(p."ID"::VARCHAR, ''), '[.]0*$|([.][0-9]*[1-9])0+$', '\\1')
          WHEN SYSTEM$TYPEOF(p."ID") RLIKE '(DATE|TIMESTAMP).*'
            THEN regexp_replace(CAST(TRY_CAST(COLLATE(p."ID"::VARCHAR, '') AS TIMESTAMP_LTZ) AS VARCHAR),
            ' 00:00:00([.]0+)?[-+Z].*', '')
          WHEN NOT SYSTEM$TYPEOF(p."ID") RLIKE '(FLOAT).*' THEN COLLATE(p."ID"::VARCHAR, '')
          WHEN abs(as_double(to_variant(p."ID"))) < 1e37 AND as_double(to_variant(p."ID")) % 1 = 0
            THEN as_double(to_variant(p."ID"))::NUMBER(38, 0)::VARCHAR
          WHEN as_double(to_variant(p."ID")) = TRY_CAST(COLLATE(p."ID"::VARCHAR, '') AS FLOAT)
            THEN COLLATE(p."ID"::VARCHAR, '')
            ELSE to_varchar(as_double(to_variant(p."ID")), 'TME') END AS sqlassay_theirs
        FROM "BILLING"."ACCOUNTS" AS p WHERE p."ID" IS NOT NULL) AS parent WHERE sqlassay_ours = sqlassay_theirs))
    SELECT array_prepend(:sqlassay_log, [:sqlassay_node, iff(failures > 0, 'fail', 'pass'), failures,
      NULL, drawn, NULL, 'row has no parent in billing.accounts', 'rows have no parent in billing.accounts'])
    FROM (SELECT (SELECT count(*) FROM sqlassay_found) AS failures, to_json(array_agg(o)) AS drawn FROM (
      SELECT DISTINCT object_construct_keep_null(*) AS o FROM (SELECT * FROM sqlassay_found LIMIT 1000) LIMIT 5)));
EXCEPTION WHEN OTHER THEN sqlassay_log := array_prepend(sqlassay_log, [sqlassay_node, 'error', NULL, SQLERRM]); END;

-- check_billing_invoices_range_total (check, checks/invoices.yml)
-- range: {column: total, min: 0}
BEGIN sqlassay_node := ['check_billing_invoices_range_total', date_part(epoch_millisecond, sysdate())];
  sqlassay_log := (WITH sqlassay_found AS (
      SELECT "TOTAL" FROM "BILLING"."INVOICES" WHERE "TOTAL" IS NOT NULL AND coalesce(CASE
        WHEN CAST(iff(SYSTEM$TYPEOF("TOTAL") RLIKE '(NUMBER|DECFLOAT|FLOAT|VARCHAR|VARIANT).*', 'false',
          'a number cannot be read as ' || SYSTEM$TYPEOF("TOTAL")) AS BOOLEAN) THEN true
        WHEN NOT regexp_like(COLLATE("TOTAL"::VARCHAR, ''), '[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{1,3})?')
          THEN true
        WHEN SYSTEM$TYPEOF("TOTAL") RLIKE '(FLOAT).*' THEN as_double(to_variant("TOTAL")) < 0
        WHEN TRY_CAST(COLLATE("TOTAL"::VARCHAR, '') AS FLOAT) NOT IN (0)
          THEN TRY_CAST(COLLATE("TOTAL"::VARCHAR, '') AS FLOAT) < 0
        ELSE try_to_decimal(COLLATE("TOTAL"::VARCHAR, ''), 38, 18) < 0 END, true))
    SELECT array_prepend(:sqlassay_log, [:sqlassay_node, iff(failures > 0, 'fail', 'pass'), failures,
      NULL, drawn, total, 'row has total out of range', 'rows have total out of range'])
    FROM (SELECT (SELECT count(*) FROM sqlassay_found) AS failures, to_json(array_agg(o)) AS drawn FROM (
      SELECT DISTINCT object_construct_keep_null(*) AS o FROM (SELECT * FROM sqlassay_found LIMIT 1000) LIMIT 5)),
    (SELECT count(*) AS total FROM "BILLING"."INVOICES"));
EXCEPTION WHEN OTHER THEN sqlassay_log := array_prepend(sqlassay_log, [sqlassay_node, 'error', NULL, SQLERRM]); END;

-- check_billing_invoices_paid_in_full (check, checks/invoices.yml)
-- expression: {name: paid_in_full, sql: paid >= total, where: status = 'settled', warn_above: 0, fail_above: 0.5%}
-- Rounding leaves a few short.
BEGIN sqlassay_node := ['check_billing_invoices_paid_in_full', date_part(epoch_millisecond, sysdate())];
  sqlassay_log := (SELECT array_prepend(:sqlassay_log,
    [:sqlassay_node, CASE WHEN failures > total * 0.5 / 100 THEN 'fail'
      WHEN failures > 0 THEN 'warn' ELSE 'pass' END, failures,
      NULL, NULL, total, 'row breaks the condition', 'rows break the condition'])
    FROM (SELECT count(CASE WHEN NOT coalesce((paid >= total), false) THEN 1 END) AS failures, count(*) AS total
    FROM "BILLING"."INVOICES" AS sqlassay_row WHERE (status = 'settled')));
  IF (get_path(sqlassay_log, '[0][1]')::VARCHAR <> 'pass') THEN sqlassay_log := (WITH sqlassay_found AS (
      SELECT * FROM "BILLING"."INVOICES" AS sqlassay_row
      WHERE (status = 'settled') AND NOT coalesce((paid >= total), false))
    SELECT array_prepend(:sqlassay_log, [:sqlassay_node, NULL, NULL, NULL, drawn, NULL])
    FROM (SELECT to_json(array_agg(object_construct_keep_null(*))) AS drawn
      FROM (SELECT * FROM sqlassay_found LIMIT 5))); END IF;
EXCEPTION WHEN OTHER THEN sqlassay_log := array_prepend(sqlassay_log, [sqlassay_node, 'error', NULL, SQLERRM]); END;

-- check_billing_invoices_freshness_issued_at (check, checks/invoices.yml)
-- freshness: {column: issued_at, max_age: 3d}
BEGIN sqlassay_node := ['check_billing_invoices_freshness_issued_at', date_part(epoch_millisecond, sysdate())];
  sqlassay_log := (WITH sqlassay_found AS (
      SELECT max(CASE WHEN moment <= dateadd(hour, 24, current_timestamp()) THEN moment END) AS newest,
        count(CASE WHEN moment > dateadd(hour, 24, current_timestamp()) THEN 1 END) AS ahead,
        count(*) - count(moment) AS unreadable, dateadd(hour, -72, current_timestamp()) AS oldest_allowed
      FROM (SELECT CASE WHEN SYSTEM$TYPEOF("ISSUED_AT") RLIKE '(DATE|TIMESTAMP).*'
        THEN TRY_CAST(COLLATE("ISSUED_AT"::VARCHAR, '') AS TIMESTAMP_LTZ)
            WHEN regexp_like(COLLATE("ISSUED_AT"::VARCHAR, ''), '\\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\\d|3[01])'
              || '([ T]([01]\\d|2[0-3]):[0-5]\\d(:[0-5]\\d([.]\\d+)?(Z|[-+](0\\d|1[0-5])(:?[0-5]\\d)?)?)?)?')
            THEN TRY_CAST(regexp_replace(replace(replace(COLLATE("ISSUED_AT"::VARCHAR, ''), 'T', ' '), 'Z', '+00:00'),
              '([-+]\\d\\d)(\\d\\d)$', '\\1:\\2') AS TIMESTAMP_LTZ) END AS moment
        FROM "BILLING"."INVOICES" WHERE "ISSUED_AT" IS NOT NULL) AS moments)
    SELECT array_prepend(:sqlassay_log, [:sqlassay_node, status, failures, message, NULL, NULL])
    FROM (SELECT CASE WHEN unreadable > 0 OR newest IS NULL OR newest < oldest_allowed THEN 1 ELSE 0 END AS failures,
      CASE WHEN unreadable > 0 THEN 'values that are not ISO dates or timestamps: ' || unreadable
        WHEN newest IS NULL THEN 'there is no value'
        WHEN newest < oldest_allowed THEN 'the newest value, ' || CAST(newest AS VARCHAR) || ', is older than 3d'
        ELSE 'the newest value, ' || CAST(newest AS VARCHAR) || ', is within 3d' END
        || CASE WHEN ahead > 0 THEN '; ignored as more than 24 hours ahead: ' || ahead ELSE '' END AS message,
      CASE WHEN unreadable > 0 OR newest IS NULL OR newest < oldest_allowed THEN 'fail' ELSE 'pass' END AS status
        FROM sqlassay_found AS found));
EXCEPTION WHEN OTHER THEN sqlassay_log := array_prepend(sqlassay_log, [sqlassay_node, 'error', NULL, SQLERRM]); END;

ALTER SESSION UNSET TIMEZONE, TIMESTAMP_INPUT_FORMAT, TIME_INPUT_FORMAT, DATE_OUTPUT_FORMAT, TIME_OUTPUT_FORMAT,
  BINARY_OUTPUT_FORMAT, TIMESTAMP_NTZ_OUTPUT_FORMAT, TIMESTAMP_LTZ_OUTPUT_FORMAT, TIMESTAMP_TZ_OUTPUT_FORMAT;
SELECT :sqlassay_log AS log, :sqlassay_clean AS clean;
SET sqlassay_kept = last_query_id();
END;
$$;

-- THE REPORT: the first entry of each node, or of a table that it reads.
SELECT node AS "node", outcome AS "status", failures AS "failures",
  coalesce(words, CASE WHEN in_scope = 0 THEN 'no rows to check' END) AS "message", entries AS "sample",
  in_scope AS "rows", spent AS "seconds" FROM (
  WITH listed AS (SELECT names.index AS place, names.value[0]::VARCHAR AS node, names.value[1]::VARCHAR AS scope,
    item.value::VARCHAR AS subject FROM TABLE(flatten(input => [
    ['check_billing_invoices_unique_id', '5ccc5c82', '"BILLING"."INVOICES"'],
    ['check_billing_invoices_references_account_id', '5ccc5c82', '"BILLING"."INVOICES"', '"BILLING"."ACCOUNTS"'],
    ['check_billing_invoices_range_total', '5ccc5c82', '"BILLING"."INVOICES"'],
    ['check_billing_invoices_paid_in_full', '5f0b5396', '"BILLING"."INVOICES"'],
    ['check_billing_invoices_freshness_issued_at', '5ccc5c82', '"BILLING"."INVOICES"']
  ])) AS names, LATERAL flatten(input => names.value) AS item),
  logged AS (SELECT get_path(value, '[0][0]')::VARCHAR AS node, value[1]::VARCHAR AS status,
    value[2]::INTEGER AS failures,
    coalesce(iff(status = 'error', left(value[3]::VARCHAR, 500), value[3]::VARCHAR),
      nullif(failures, 0) || ' ' || iff(failures = 1, value[6]::VARCHAR, value[7]::VARCHAR)) AS message,
    regexp_replace(value[4]::VARCHAR, '("([^"\\\\]|\\\\u....|\\\\[^u]){0,1000})([^"\\\\]|\\\\.)*"', '\\1"') AS drawn,
    value[5]::INTEGER AS total, (coalesce(lag(get_path(value, '[0][1]')::INTEGER) OVER (ORDER BY index),
      date_part(epoch_millisecond, sysdate())) - get_path(value, '[0][1]')::INTEGER) / 1000 AS seconds,
    array_size(kept.log) - index AS turn
      FROM TABLE(result_scan($sqlassay_kept)) AS kept, LATERAL flatten(input => kept.log) AS item)
  SELECT place, listed.node, coalesce(status, 'error') AS outcome, failures,
    CASE WHEN status IS NULL THEN 'not run' ELSE message END AS words,
    CASE WHEN status IN ('fail', 'warn') THEN max(drawn) OVER (PARTITION BY place) END AS entries,
    CASE WHEN status IN ('pass', 'warn', 'fail') THEN max(total) OVER (PARTITION BY scope) END AS in_scope,
    round(sum(seconds) OVER (PARTITION BY place), 3) AS spent
  FROM listed LEFT JOIN logged AS entry ON entry.node = subject WHERE true
  QUALIFY row_number() OVER (PARTITION BY place ORDER BY status IS NULL, turn NULLS LAST) = 1) ORDER BY place;

-- Raises if the run failed, by reading the failed nodes as a number.
SELECT to_number('sqlassay: ' || iff(count(*) <> 5, 'there is no report', nullif(left(listagg(
  iff("status" IN ('fail', 'error'), "node" || ' (' || "status" || ')', NULL), ', '), 1000), ''))) AS "failed"
FROM TABLE(result_scan(last_query_id()));
