-- test.sql for sqlite, compiled by sqlassay. Edit the project, not this file.
-- Run it: sqlite3 -box <database> < test.sql
-- Reads: erp.stock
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
REPLACE INTO sqlassay_result SELECT 'all erp.stock', julianday(), (SELECT count(*) FROM `erp.stock`),
  NULL, 'check_erp_stock_not_null_sku_on_hand', NULL;

-- check_erp_stock_not_null_sku_on_hand (check, checks/stock.yml)
-- not_null: [sku, on_hand]
WITH sqlassay_found AS NOT MATERIALIZED (
  SELECT * FROM `erp.stock` WHERE (`sku` IS NULL OR `on_hand` IS NULL))
REPLACE INTO sqlassay_result SELECT 'check_erp_stock_not_null_sku_on_hand', *, iif(failures, 'fail', 'pass'),
  nullif(failures, 0) || ' ' || iif(failures = 1, 'row has NULL in sku or on_hand', 'rows have NULL in sku or on_hand'),
  (SELECT json_group_array(json_object('sku', quote(`sku`), 'on_hand', quote(`on_hand`)))
    FROM (SELECT * FROM sqlassay_found LIMIT 5) WHERE failures)
FROM (SELECT julianday(), (SELECT count(*) FROM sqlassay_found) AS failures);

-- check_erp_stock_freshness_counted_at (check, checks/stock.yml)
-- freshness: {column: counted_at, max_age: 24h}
-- Stock is counted every night.
WITH sqlassay_found AS MATERIALIZED (
  SELECT max(CASE WHEN moment <= julianday('now', '+24 hours') THEN moment END) AS newest,
    count(CASE WHEN moment > julianday('now', '+24 hours') THEN 1 END) AS ahead,
    count(*) - count(moment) AS unreadable, julianday('now', '-24 hours') AS oldest_allowed
  FROM (SELECT CASE WHEN (t GLOB '????-??-??[ T]??:??:??*' OR t GLOB '????-??-??' OR t GLOB '????-??-??[ T]??:??')
      AND t NOT GLOB '???????????*[^-+:.0-9Z]*' AND t NOT GLOB '???????????24*'
      AND (t NOT GLOB '????????[23][019]*' OR date(substr(t, 1, 10), '+0 days') = substr(t, 1, 10))
      THEN coalesce(julianday(t), (SELECT julianday(substr(iso, 1, length(iso) - length(zone)))
        - substr(zone, 1, 3) / 24.0 - (substr(zone, 1, 1) || ltrim(substr(zone, 4), ':')) / 1440.0
      FROM (SELECT t AS iso, ltrim(substr(t, 20), '.0123456789') AS zone) WHERE substr(zone, 2) < '16' AND (
        zone GLOB '[+-][01][0-9]' OR zone GLOB '[+-][01][0-9][0-5][0-9]' OR zone GLOB '[+-][01][0-9]:[0-5][0-9]'))) END
      AS moment FROM (SELECT `counted_at` AS t FROM `erp.stock`) WHERE t NOT NULL LIMIT -1 OFFSET 0) AS moments)
REPLACE INTO sqlassay_result SELECT 'check_erp_stock_freshness_counted_at', began, failures,
  iif(failures, 'fail', 'pass'), message, NULL FROM (SELECT julianday() AS began) CROSS JOIN (
  SELECT CASE WHEN unreadable > 0 OR newest IS NULL OR newest < oldest_allowed THEN 1 ELSE 0 END AS failures,
    CASE WHEN unreadable > 0 THEN 'values that are not ISO dates or timestamps: ' || unreadable
      WHEN newest IS NULL THEN 'there is no value'
      WHEN newest < oldest_allowed THEN 'the newest value, ' || datetime(newest) || '+00' || ', is older than 24h'
      ELSE 'the newest value, ' || datetime(newest) || '+00' || ', is within 24h' END
      || CASE WHEN ahead > 0 THEN '; ignored as more than 24 hours ahead: ' || ahead ELSE '' END AS message
      FROM sqlassay_found AS found);

-- stock_current (build, pipelines/stock_current.sql)
DROP TABLE IF EXISTS temp.sqlassay_stock_current_951b89f98f;
REPLACE INTO sqlassay_result (node, status, message) SELECT 'stock_current', 'started', NULL
WHERE NOT EXISTS (SELECT 1 FROM sqlite_temp_master WHERE name = 'sqlassay_stock_current_951b89f98f');
CREATE TEMP TABLE sqlassay_stock_current_951b89f98f AS
WITH sqlassay_src_db_erp_stock_16f3f70162 AS NOT MATERIALIZED (
  SELECT * FROM `erp.stock` AS sqlassay_row
)
SELECT * FROM (
SELECT sku, on_hand, counted_at FROM sqlassay_src_db_erp_stock_16f3f70162
) AS sqlassay_query;
UPDATE sqlassay_result SET status = 'pass', message = (SELECT count(*) || iif(count(*) = 1, ' row', ' rows')
  FROM temp.sqlassay_stock_current_951b89f98f) WHERE (node, status, message) IS ('stock_current', 'started', NULL);

-- check_stock_current_unique_sku (check, pipelines/configs/stock_current.yml)
-- unique: [sku]
WITH sqlassay_found AS MATERIALIZED (
  SELECT `sku` FROM sqlassay_stock_current_951b89f98f
  GROUP BY `sku` COLLATE BINARY HAVING count(*) > 1)
REPLACE INTO sqlassay_result SELECT 'check_stock_current_unique_sku', *, iif(failures, 'fail', 'pass'),
  nullif(failures, 0) || ' ' || iif(failures = 1, 'key appears more than once', 'keys appear more than once'),
  (SELECT json_group_array(json_object('sku', quote(`sku`))) FROM (SELECT * FROM sqlassay_found LIMIT 5) WHERE failures)
FROM (SELECT julianday(), coalesce((SELECT iif(count(*) = count(DISTINCT `sku` COLLATE BINARY), 0, NULL)
  FROM sqlassay_stock_current_951b89f98f LIMIT (SELECT min(rises) IS 1 FROM (
    SELECT `sku` > lag(`sku`) OVER () AS rises FROM sqlassay_stock_current_951b89f98f LIMIT 1000))),
      (SELECT count(*) FROM sqlassay_found)) AS failures WHERE 'stock_current' IN sqlassay_clear);

-- check_stock_current_never_negative (check, pipelines/configs/stock_current.yml)
-- custom_sql: {name: never_negative, sql: SELECT * FROM staging.stock_current WHERE on_hand < 0}
WITH sqlassay_found AS NOT MATERIALIZED (
SELECT * FROM sqlassay_stock_current_951b89f98f WHERE on_hand < 0)
REPLACE INTO sqlassay_result SELECT 'check_stock_current_never_negative', *, iif(failures, 'fail', 'pass'),
  nullif(failures, 0) || ' ' || iif(failures = 1, 'row returned', 'rows returned'),
  (SELECT json_group_array(json_object('on_hand', quote(`on_hand`), 'sku', quote(`sku`), 'counted_at',
    quote(`counted_at`))) FROM (SELECT * FROM sqlassay_found LIMIT 5) WHERE failures)
FROM (SELECT julianday(), (SELECT count(*) FROM sqlassay_found) AS failures WHERE 'stock_current' IN sqlassay_clear);
DROP TABLE IF EXISTS temp.sqlassay_stock_current_951b89f98f;

-- THE REPORT: each node, with those that can hold it back. The last statement raises if the run failed.
DROP VIEW IF EXISTS temp.sqlassay_report;
CREATE TEMP VIEW sqlassay_report AS WITH listed (node, scope, needs) AS (VALUES
  ('check_erp_stock_not_null_sku_on_hand', 'all erp.stock', '[]'),
  ('check_erp_stock_freshness_counted_at', 'all erp.stock', '[]'),
  ('stock_current', 'stock_current', '[]'),
  ('check_stock_current_unique_sku', 'stock_current', '["stock_current"]'),
  ('check_stock_current_never_negative', 'stock_current', '["stock_current"]')),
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
