-- test.sql for sqlite, compiled by sqlassay. Edit the project, not this file.
-- Run it: sqlite3 -box <database> < test.sql
-- Reads: billing.accounts
--        billing.invoices
-- Writes: nothing

-- MACHINERY. Wait up to a minute for a lock, scan without copying pages, and start an empty table of results.
PRAGMA busy_timeout = 60000;
PRAGMA mmap_size = 2147418112;
DROP TABLE IF EXISTS temp.sqlassay_result;
CREATE TEMP TABLE sqlassay_result (node UNIQUE NOT NULL, began DEFAULT(julianday()), failures, status, message, sample);
DELETE FROM sqlassay_result;
CREATE TEMP VIEW IF NOT EXISTS sqlassay_at AS SELECT node, status FROM sqlassay_result WHERE message IS NULL;
CREATE TEMP VIEW IF NOT EXISTS sqlassay_clear AS
SELECT node FROM sqlassay_result WHERE status IN ('pass', 'warn', 'excused');
REPLACE INTO sqlassay_result SELECT 'all billing.invoices', julianday(), (SELECT count(*) FROM `billing.invoices`),
  NULL, 'check_billing_invoices_range_total', NULL;

-- One scan of billing.invoices counts the rows in scope, and measures these checks.
REPLACE INTO sqlassay_result (node, began, failures, message) SELECT key,
  iif(key = 'billing.invoices 4df63e2d', began, NULL), value, 'check_billing_invoices_paid_in_full'
FROM (SELECT julianday() AS began, (SELECT json_object('billing.invoices 4df63e2d', count(*),
  'check_billing_invoices_paid_in_full', count(*) FILTER (WHERE iif((paid >= total), 0, 1))
) FROM `billing.invoices` AS sqlassay_row WHERE (status = 'settled')) AS sqlassay_counts), json_each(sqlassay_counts);
REPLACE INTO sqlassay_result SELECT 'billing.invoices 4df63e2d', julianday(),
  (SELECT count(*) FROM `billing.invoices` AS sqlassay_row WHERE (status = 'settled')),
  NULL, 'check_billing_invoices_paid_in_full', NULL
    WHERE (SELECT failures FROM sqlassay_result WHERE node = 'billing.invoices 4df63e2d') IS NULL;

-- check_billing_invoices_unique_id (check, checks/invoices.yml)
-- unique: [id]
WITH sqlassay_found AS MATERIALIZED (
  SELECT `id` FROM `billing.invoices`
  GROUP BY `id` COLLATE BINARY HAVING count(*) > 1)
REPLACE INTO sqlassay_result SELECT 'check_billing_invoices_unique_id', *, iif(failures, 'fail', 'pass'),
  nullif(failures, 0) || ' ' || iif(failures = 1, 'key appears more than once', 'keys appear more than once'),
  (SELECT json_group_array(json_object('id', quote(`id`))) FROM (SELECT * FROM sqlassay_found LIMIT 5) WHERE failures)
FROM (SELECT julianday(), coalesce((SELECT iif(count(*) = count(DISTINCT `id` COLLATE BINARY), 0, NULL)
  FROM `billing.invoices` LIMIT (SELECT min(rises) IS 1 FROM (
    SELECT `id` > lag(`id`) OVER () AS rises FROM `billing.invoices` LIMIT 1000))),
      (SELECT count(*) FROM sqlassay_found)) AS failures);

-- check_billing_invoices_references_account_id (check, checks/invoices.yml)
-- references: {columns: [account_id], to: billing.accounts, to_columns: [id]}
WITH sqlassay_found AS MATERIALIZED (
  SELECT `account_id` FROM `billing.invoices` WHERE `account_id` IS NOT NULL AND CASE WHEN (
    iif(typeof(`account_id`) = 'text' AND CAST(`account_id` AS NUMERIC) || '' = +`account_id` COLLATE BINARY,
      CAST(`account_id` AS NUMERIC), `account_id`) COLLATE BINARY
  ) IN (
    SELECT iif(typeof(parent.`id`) = 'text' AND CAST(parent.`id` AS NUMERIC) || '' = +parent.`id` COLLATE BINARY,
      CAST(parent.`id` AS NUMERIC), parent.`id`) COLLATE BINARY FROM `billing.accounts` AS parent
  ) THEN 0 ELSE 1 END)
REPLACE INTO sqlassay_result SELECT 'check_billing_invoices_references_account_id', *, iif(failures, 'fail', 'pass'),
  nullif(failures, 0) || ' '
    || iif(failures = 1, 'row has no parent in billing.accounts', 'rows have no parent in billing.accounts'),
  (SELECT json_group_array(entry)
    FROM (SELECT DISTINCT json_object('account_id', quote(`account_id`)) AS entry
    FROM (SELECT * FROM sqlassay_found LIMIT 200) LIMIT 5) WHERE failures)
FROM (SELECT julianday(), (SELECT count(*) FROM sqlassay_found) AS failures);

-- check_billing_invoices_range_total (check, checks/invoices.yml)
-- range: {column: total, min: 0}
WITH sqlassay_found AS NOT MATERIALIZED (
  SELECT `total` FROM `billing.invoices` WHERE CASE WHEN +`total` BETWEEN 0 AND 1e308 OR `total` IS NULL THEN 0
    WHEN typeof(`total`) IN ('integer', 'real') THEN +`total` < 0 OR +`total` IN (-9e999, 9e999)
    WHEN +`total` <= CAST(9e999 AS REAL) AND NOT instr(`total`, char(0))
      AND `total` NOT GLOB '*[^0-9.eE+-]*' AND `total` NOT GLOB '*[eE]*[0-9][0-9][0-9][0-9]'
      THEN CAST(`total` AS REAL) < 0 OR CAST(`total` AS REAL) = 0 AND `total` GLOB '-*'
        AND trim(replace(substr(`total`, 1, instr(lower(`total`) || 'e', 'e') - 1), '.', ''), '+-0') <> '' ELSE 1 END)
REPLACE INTO sqlassay_result SELECT 'check_billing_invoices_range_total', *, iif(failures, 'fail', 'pass'),
  nullif(failures, 0) || ' ' || iif(failures = 1, 'row has total out of range', 'rows have total out of range'),
  (SELECT json_group_array(entry)
    FROM (SELECT DISTINCT json_object('total', quote(`total`)) AS entry
    FROM (SELECT * FROM sqlassay_found LIMIT 200) LIMIT 5) WHERE failures)
FROM (SELECT julianday(), (SELECT count(*) FROM sqlassay_found) AS failures);

-- check_billing_invoices_paid_in_full (check, checks/invoices.yml)
-- expression: {name: paid_in_full, sql: paid >= total, where: status = 'settled', warn_above: 0, fail_above: 0.5%}
-- Rounding leaves a few short.
WITH sqlassay_found AS NOT MATERIALIZED (
  SELECT * FROM `billing.invoices` AS sqlassay_row
  WHERE (status = 'settled') AND iif((paid >= total), 0, 1))
REPLACE INTO sqlassay_result SELECT 'check_billing_invoices_paid_in_full', *, CASE WHEN failures > 0 AND failures >
    round((SELECT count(*) FROM `billing.invoices` AS sqlassay_row WHERE (status = 'settled')) * 0.5 / 100.0, 3)
      THEN 'fail'
  WHEN failures > 0 THEN 'warn' ELSE 'pass' END,
  nullif(failures, 0) || ' ' || iif(failures = 1, 'row breaks the condition', 'rows break the condition'),
  (SELECT json_group_array(json_object('paid', quote(`paid`), 'total', quote(`total`), 'id',
    nullif(quote(`id`), 'NULL'))) FROM (SELECT *, NULL AS `id` FROM sqlassay_found LIMIT 5) WHERE failures)
FROM (SELECT julianday(),
  coalesce((SELECT failures FROM sqlassay_result WHERE node = 'check_billing_invoices_paid_in_full'),
  (SELECT count(*) FROM sqlassay_found)) AS failures);

-- check_billing_invoices_freshness_issued_at (check, checks/invoices.yml)
-- freshness: {column: issued_at, max_age: 3d}
WITH sqlassay_found AS MATERIALIZED (
  SELECT max(CASE WHEN moment <= julianday('now', '+24 hours') THEN moment END) AS newest,
    count(CASE WHEN moment > julianday('now', '+24 hours') THEN 1 END) AS ahead,
    count(*) - count(moment) AS unreadable, julianday('now', '-72 hours') AS oldest_allowed
  FROM (SELECT CASE WHEN (t GLOB '????-??-??[ T]??:??:??*' OR t GLOB '????-??-??' OR t GLOB '????-??-??[ T]??:??')
      AND t NOT GLOB '???????????*[^-+:.0-9Z]*' AND t NOT GLOB '???????????24*'
      AND (t NOT GLOB '????????[23][019]*' OR date(substr(t, 1, 10), '+0 days') = substr(t, 1, 10))
      THEN coalesce(julianday(t), (SELECT julianday(substr(iso, 1, length(iso) - length(zone)))
        - substr(zone, 1, 3) / 24.0 - (substr(zone, 1, 1) || ltrim(substr(zone, 4), ':')) / 1440.0
      FROM (SELECT t AS iso, ltrim(substr(t, 20), '.0123456789') AS zone) WHERE substr(zone, 2) < '16' AND (
        zone GLOB '[+-][01][0-9]' OR zone GLOB '[+-][01][0-9][0-5][0-9]' OR zone GLOB '[+-][01][0-9]:[0-5][0-9]'))) END
      AS moment FROM (SELECT `issued_at` AS t FROM `billing.invoices`) WHERE t NOT NULL LIMIT -1 OFFSET 0) AS moments)
REPLACE INTO sqlassay_result SELECT 'check_billing_invoices_freshness_issued_at', began, failures,
  iif(failures, 'fail', 'pass'), message, NULL FROM (SELECT julianday() AS began) CROSS JOIN (
  SELECT CASE WHEN unreadable > 0 OR newest IS NULL OR newest < oldest_allowed THEN 1 ELSE 0 END AS failures,
    CASE WHEN unreadable > 0 THEN 'values that are not ISO dates or timestamps: ' || unreadable
      WHEN newest IS NULL THEN 'there is no value'
      WHEN newest < oldest_allowed THEN 'the newest value, ' || datetime(newest) || '+00' || ', is older than 3d'
      ELSE 'the newest value, ' || datetime(newest) || '+00' || ', is within 3d' END
      || CASE WHEN ahead > 0 THEN '; ignored as more than 24 hours ahead: ' || ahead ELSE '' END AS message
      FROM sqlassay_found AS found);

-- THE REPORT: each node, with those that can hold it back. The last statement raises if the run failed.
DROP VIEW IF EXISTS temp.sqlassay_report;
CREATE TEMP VIEW sqlassay_report AS WITH listed (node, scope, needs) AS (VALUES
  ('check_billing_invoices_unique_id', 'all billing.invoices', '[]'),
  ('check_billing_invoices_references_account_id', 'all billing.invoices', '[]'),
  ('check_billing_invoices_range_total', 'all billing.invoices', '[]'),
  ('check_billing_invoices_paid_in_full', 'billing.invoices 4df63e2d', '[]'),
  ('check_billing_invoices_freshness_issued_at', 'all billing.invoices', '[]')),
held AS MATERIALIZED (SELECT row_number() OVER () AS position, node, scope, 'blocked by ' || substr((
  SELECT coalesce(group_concat(value, ', ') FILTER (WHERE status IS NOT NULL), group_concat(value, ', '))
  FROM json_each(needs) LEFT JOIN sqlassay_result AS need ON need.node = value WHERE value NOT IN sqlassay_clear
), 1, 1000) AS blocked FROM listed),
timed AS (SELECT *, max(lead(began, 1, julianday()) OVER (ORDER BY rowid) - began, 0) * 86400 AS took,
  status IN ('pass', 'warn', 'fail') AS judged FROM sqlassay_result WHERE began NOT NULL),
tally AS (SELECT node AS scope, iif(status IS NULL, took, 0) AS shared, iif(status IS NULL, failures,
  iif(failures IS NULL AND message GLOB '[0-9]* row*', CAST(message AS INTEGER), NULL)) AS counted FROM timed)
SELECT position, node, failures, iif(status = 'pass', NULL, sample) AS sample, iif(judged, status,
  iif(status IN ('skipped', 'excused') OR status IS NULL AND blocked NOT NULL, 'skipped', 'error')) AS status,
  iif(judged, coalesce(message, CASE WHEN counted = 0 THEN 'no rows to check' END),
    coalesce(message, iif(status IS NULL, blocked, NULL), 'not run')) AS message,
  iif(judged, counted, NULL) AS rows_in_scope,
  round(took + coalesce(shared / count(*) OVER (PARTITION BY scope), 0), 3) AS seconds
FROM held LEFT JOIN (SELECT * FROM timed WHERE status NOT NULL) USING (node) LEFT JOIN tally USING (scope);
SELECT node, status, failures, message, nullif((SELECT json_group_array(json((SELECT json_group_object(key,
    iif(value = 'NULL' OR json_valid(value), json(lower(value)),
      substr(iif(value GLOB '''*', replace(substr(value, 2, length(value) - 2), '''''', ''''), value), 1, 1000)))
  FROM json_each(entry.value) WHERE value NOT NULL))) FROM json_each(sample) AS entry), '[]') AS sample,
  rows_in_scope AS rows, seconds FROM temp.sqlassay_report ORDER BY position;
SELECT json_extract('{}', 'sqlassay: ' || substr(group_concat(node || ' (' || status || ')', ', '), 1, 1000))
FROM (SELECT * FROM temp.sqlassay_report ORDER BY position) WHERE status IN ('fail', 'error') HAVING count(*) > 0;
