-- test.sql for mysql, compiled by sqlassay. Edit the project, not this file.
-- Run it: mysql --table <database> < test.sql
-- Reads: erp.stock
-- Writes: nothing

-- MACHINERY. A node's variable holds [status, failures, message, sample, microseconds, scope]. All are emptied first.
SET @sqlassay_run = NULL, @sqlassay_report = '[]', @sqlassay_failed = 'there is no report', @sqlassay_check = '{}',
  @sqlassay_owns = false, @sqlassay = 0, @sqlassay_idle = 'SELECT 1 LIMIT 0', @sqlassay_writing = NULL,
  @sqlassay_query = if(@sqlassay_writing, 'ROLLBACK', 'DO 0'), @sqlassay_sample = 'DO 0';
PREPARE sqlassay_query FROM @sqlassay_query; EXECUTE sqlassay_query;
SET TRANSACTION ISOLATION LEVEL READ COMMITTED /* errs if the caller has work open */;
SET @sqlassay_owns = row_count() >= 0, @sqlassay_undo = if(row_count() >= 0, 'ROLLBACK', 'DO 0');
PREPARE sqlassay_undo FROM @sqlassay_undo; SET @sqlassay_ready = @sqlassay_owns AND row_count() >= 0;
SET @sqlassay_1 = @@character_set_client, @sqlassay_2 = @@character_set_results, @sqlassay_3 = @@collation_connection,
  @sqlassay_4 = @@sql_mode, @sqlassay_5 = @@sql_auto_is_null, @sqlassay_6 = @@time_zone,
  @sqlassay_7 = @@group_concat_max_len, @sqlassay_8 = @@max_sort_length, @sqlassay_9 = @@sql_select_limit,
  @sqlassay_10 = @@autocommit, @sqlassay_11 = @@explicit_defaults_for_timestamp, @sqlassay_12 = @@foreign_key_checks
  /*!80000 , @sqlassay_13 = @@transaction_isolation */ /*M! , @sqlassay_13 = @@default_regex_flags,
  @sqlassay_14 = @@max_recursive_iterations, @sqlassay_15 = @@optimizer_switch, @sqlassay_16 = @@tx_isolation */;
SET character_set_client = utf8mb4, character_set_results = utf8mb4, collation_connection = collation(_utf8mb4''),
  sql_mode = 'STRICT_ALL_TABLES,ERROR_FOR_DIVISION_BY_ZERO,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION',
  sql_auto_is_null = 0, time_zone = '+00:00', group_concat_max_len = 4194304, max_sort_length = 1024,
  sql_select_limit = 18446744073709551615, autocommit = if(@sqlassay_owns, 1, @@autocommit),
  explicit_defaults_for_timestamp = 1, foreign_key_checks = 1 /*!80000 , transaction_isolation = 'READ-COMMITTED' */
  /*M! , default_regex_flags = '', max_recursive_iterations = 4294967295,
  optimizer_switch = 'subquery_cache=off,condition_pushdown_from_having=off', tx_isolation = 'READ-COMMITTED' */;
SET @sqlassay_run = if(row_count() >= 0 AND @sqlassay_ready, uuid(), NULL),
  @sqlassay_room = @@max_allowed_packet DIV 4, @sqlassay_check_erp_stock_not_null_sku_on_hand = '[]',
  @sqlassay_check_erp_stock_freshness_counted_at = '[]', @sqlassay_node_stock_current = '[]',
  @sqlassay_check_stock_current_unique_sku = '[]', @sqlassay_check_stock_current_never_negative = '[]';

-- From @sqlassay_check, composes a statement that counts a query's rows, and one that samples them.
PREPARE sqlassay_compose FROM "SELECT '{}', 'DO 0', coalesce(json_value(counted, '$[2]'), now(6)), coalesce(concat(
  'SELECT json_array(status, failures, concat(nullif(failures, 0), '' '', if(failures = 1, ', quote(one), ', ',
    quote(many), ')), NULL, timestampdiff(microsecond, @sqlassay_began, sysdate(6)), ', quote(scope), '), ',
    'if(status = ''pass'', ''DO 0'', @sqlassay_sampler) FROM (SELECT failures, ', coalesce(grade,
    'if(failures, ''fail'', ''pass'')'), ' AS status FROM (SELECT ', coalesce(json_value(counted, '$[1]'), concat(
    '(SELECT count(*) FROM (', if(shows = 'rows', regexp_replace(query, '^[[:space:]]*SELECT [*]', 'SELECT 1'), query),
    '\n) AS found)')), ' AS failures) AS counted) AS graded INTO ', result, ', @sqlassay_sample'), 'DO 0'),
  coalesce(concat('SELECT json_set(', result, ', ''$[3]'', if(size < @sqlassay_room, sample, NULL), ''$[4]'', ',
    'timestampdiff(microsecond, @sqlassay_began, sysdate(6))), @sqlassay_room - size ',
    'FROM (SELECT concat(''['', group_concat(entry), '']'') AS sample, coalesce(sum(length(entry)), 0) AS size ',
    'FROM (SELECT ', if(shows = 'values', 'DISTINCT', ''), ' * FROM (SELECT concat(''{'', concat_ws('', '', ',
    group_concat('concat(', quote(json_quote(name)), ', '': '', ', replace(@sqlassay_json, '?',
      concat('`', replace(name, '`', '``'), '`')), ')'), '), ''}'') COLLATE utf8mb4_bin AS entry FROM (', query,
    '\n) AS found LIMIT ', if(shows = 'values', 1000, 5), ') AS drawn LIMIT 5) AS entries) AS sampled INTO ',
    result, ', @sqlassay_room'), 'DO 0')
FROM json_table(@sqlassay_check, '$' COLUMNS (result text PATH '$.result', query longtext PATH '$.query',
  grade longtext PATH '$.grade', one text PATH '$.one', many text PATH '$.many', counted text PATH '$.counted',
  scope text PATH '$.scope', shows text PATH '$.shows', NESTED PATH '$.columns[*]' COLUMNS (name text PATH '$'))
) AS given INTO @sqlassay_check, @sqlassay_sample, @sqlassay_began, @sqlassay_query, @sqlassay_sampler";
SET @sqlassay_json = "coalesce(if(COERCIBILITY(coalesce(?)) = COERCIBILITY(0)
  AND json_valid(CONVERT(coalesce(?) USING utf8mb4)), CONVERT(coalesce(?) USING utf8mb4),
  json_quote(left(if(CHARSET(concat(?)) = 'binary', hex(?), CONVERT(? USING utf8mb4)), 1000))), 'null')";

-- The rows in scope of erp.stock
SET @sqlassay_scope_1 = NULL;
SELECT json_array((SELECT count(*) FROM `erp`.`stock`),
  timestampdiff(microsecond, now(6), sysdate(6)) / 2) INTO @sqlassay_scope_1;

-- check_erp_stock_not_null_sku_on_hand (check, checks/stock.yml)
-- not_null: [sku, on_hand]
SET @sqlassay_check = json_object('result', '@sqlassay_check_erp_stock_not_null_sku_on_hand',
  'scope', @sqlassay_scope_1, 'shows', 'rows', 'one', 'row has NULL in sku or on_hand',
  'many', 'rows have NULL in sku or on_hand', 'columns', json_array(), 'query', "
  SELECT * FROM `erp`.`stock` WHERE (`sku` IS NULL OR `on_hand` IS NULL)");
SHOW FULL COLUMNS FROM `erp`.`stock` WHERE (@sqlassay_check :=
  json_array_append(@sqlassay_check, '$.columns', if(Extra LIKE '%INVISIBLE%', NULL, Field))) IS NULL;
EXECUTE sqlassay_compose; PREPARE sqlassay_query FROM @sqlassay_query; EXECUTE sqlassay_query;
PREPARE sqlassay_query FROM @sqlassay_sample; EXECUTE sqlassay_query;

-- check_erp_stock_freshness_counted_at (check, checks/stock.yml)
-- freshness: {column: counted_at, max_age: 24h}
-- Stock is counted every night.
SELECT json_array(if(failures > 0, 'fail', 'pass'), failures, message, NULL,
  timestampdiff(microsecond, now(6), sysdate(6)), @sqlassay_scope_1) FROM (
  SELECT CASE WHEN unreadable > 0 OR newest IS NULL OR newest < oldest_allowed THEN 1 ELSE 0 END AS failures,
    concat(CASE WHEN unreadable > 0 THEN concat('values that are not ISO dates or timestamps: ', unreadable)
      WHEN newest IS NULL THEN 'there is no value'
      WHEN newest < oldest_allowed
      THEN concat('the newest value, ', concat(left(newest, 19), '+00'), ', is older than 24h')
      ELSE concat('the newest value, ', concat(left(newest, 19), '+00'), ', is within 24h') END,
      CASE WHEN ahead > 0 THEN concat('; ignored as more than 24 hours ahead: ', ahead) ELSE '' END) AS message FROM (
    SELECT max(CASE WHEN moment <= utc_timestamp(6) + INTERVAL 24 HOUR THEN moment END) AS newest,
      count(CASE WHEN moment > utc_timestamp(6) + INTERVAL 24 HOUR THEN 1 END) AS ahead,
      count(*) - count(moment) AS unreadable, utc_timestamp(6) - INTERVAL 24 HOUR AS oldest_allowed
    FROM (SELECT CASE WHEN CONVERT(candidate USING utf8mb4) COLLATE utf8mb4_bin
      NOT REGEXP '^(?!0000)[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])([ T]([01][0-9]|2[0-3]):[0-5][0-9]'
      '(:[0-5][0-9]([.][0-9]+)?(Z|[-+](0[0-9]|1[0-5])(:?[0-5][0-9])?)?)?)?(?!(?s:.))' THEN NULL
        ELSE CAST(regexp_substr(CONVERT(candidate USING utf8mb4), '^.{10}[ T0-9:.]{0,16}') AS DATETIME(6)) - INTERVAL
          time_to_sec(rpad(coalesce(regexp_substr(replace(substring(CONVERT(candidate USING utf8mb4), 11), ':', ''),
          '[-+].*'), ''), 7, '0') + 0) SECOND END AS moment FROM (
        SELECT max(`counted_at`) AS candidate FROM `erp`.`stock`
        WHERE (COERCIBILITY(coalesce(`counted_at`)) = COERCIBILITY(0)
          AND `counted_at` <= utc_timestamp(6) + INTERVAL 24 HOUR) IS TRUE
        UNION ALL SELECT `counted_at` FROM `erp`.`stock`
        WHERE NOT ((COERCIBILITY(coalesce(`counted_at`)) = COERCIBILITY(0)
          AND `counted_at` <= utc_timestamp(6) + INTERVAL 24 HOUR) IS TRUE)
      ) AS candidates WHERE candidate IS NOT NULL) AS moments) AS found) AS verdict INTO
        @sqlassay_check_erp_stock_freshness_counted_at;

-- stock_current (build, pipelines/stock_current.sql)
SET @sqlassay_since = now(6), @sqlassay_columns = '[]', @sqlassay_problem = NULL, @sqlassay = @sqlassay_run IS NOT NULL;
DROP TEMPORARY TABLE IF EXISTS sqlassay_stock_current_951b89f98f, sqlassay_typed_0ffae54038;
SET @sqlassay = if(@sqlassay = '1', "
  CREATE TEMPORARY TABLE sqlassay_stock_current_951b89f98f ENGINE=InnoDB AS
  WITH sqlassay_src_db_erp_stock_16f3f70162 AS (
    SELECT * FROM `erp`.`stock` AS sqlassay_row
  )
  SELECT * FROM (
SELECT sku, on_hand, counted_at FROM sqlassay_src_db_erp_stock_16f3f70162
  ) AS sqlassay_query", @sqlassay_idle);
PREPARE sqlassay FROM @sqlassay; EXECUTE sqlassay;
SET @sqlassay = row_count() >= 0, @sqlassay_rows_0ffae54038 = row_count(); DROP PREPARE sqlassay;
SET @sqlassay = 0, @sqlassay_node_stock_current = CASE WHEN @sqlassay = '1' THEN json_array('pass', NULL,
  concat(@sqlassay_rows_0ffae54038, CASE @sqlassay_rows_0ffae54038 WHEN 1 THEN ' row' ELSE ' rows' END), NULL,
    timestampdiff(microsecond, @sqlassay_since, sysdate(6)), @sqlassay_rows_0ffae54038)
    ELSE @sqlassay_node_stock_current END;

-- check_stock_current_unique_sku (check, pipelines/configs/stock_current.yml)
-- unique: [sku]
SET @sqlassay_check = if(json_value(@sqlassay_node_stock_current, '$[0]') IN ('pass', 'warn', 'excused'),
  json_object('result', '@sqlassay_check_stock_current_unique_sku', 'scope', @sqlassay_rows_0ffae54038,
  'one', 'key appears more than once', 'many', 'keys appear more than once', 'columns', json_array('sku'), 'query', "
  SELECT SQL_BIG_RESULT `sku` FROM sqlassay_stock_current_951b89f98f
  GROUP BY `sku`, if(COERCIBILITY(coalesce(`sku`)) <> COERCIBILITY(0),
    if(length(`sku`) > 255, unhex(sha2(`sku`, 256)), CAST(`sku` AS BINARY)), NULL) HAVING count(*) > 1"), '{}');
EXECUTE sqlassay_compose; PREPARE sqlassay_query FROM @sqlassay_query; EXECUTE sqlassay_query;
PREPARE sqlassay_query FROM @sqlassay_sample; EXECUTE sqlassay_query;

-- check_stock_current_never_negative (check, pipelines/configs/stock_current.yml)
-- custom_sql: {name: never_negative, sql: SELECT * FROM staging.stock_current WHERE on_hand < 0}
SET @sqlassay_check = if(json_value(@sqlassay_node_stock_current, '$[0]') IN ('pass', 'warn', 'excused'),
  json_object('result', '@sqlassay_check_stock_current_never_negative', 'scope', @sqlassay_rows_0ffae54038,
  'shows', 'rows', 'one', 'row returned', 'many', 'rows returned', 'columns', json_array(), 'query', "
SELECT * FROM sqlassay_stock_current_951b89f98f WHERE on_hand < 0"), '{}');
SET @sqlassay_query = if(@sqlassay_check <> '{}', "SHOW FULL COLUMNS FROM sqlassay_stock_current_951b89f98f
  WHERE (@sqlassay_check := json_array_append(@sqlassay_check, '$.columns', if(Extra LIKE '%INVISIBLE%', NULL, Field)))
  IS NULL", 'DO 0');
PREPARE sqlassay_query FROM @sqlassay_query; EXECUTE sqlassay_query;
EXECUTE sqlassay_compose; PREPARE sqlassay_query FROM @sqlassay_query; EXECUTE sqlassay_query;
PREPARE sqlassay_query FROM @sqlassay_sample; EXECUTE sqlassay_query;
DROP TEMPORARY TABLE IF EXISTS sqlassay_stock_current_951b89f98f, sqlassay_typed_0ffae54038;

-- THE REPORT: each node, with its result and those that can hold it back. The last statement raises if it failed.
SET @sqlassay_report = json_array(
  json_array('check_erp_stock_not_null_sku_on_hand', @sqlassay_check_erp_stock_not_null_sku_on_hand),
  json_array('check_erp_stock_freshness_counted_at', @sqlassay_check_erp_stock_freshness_counted_at),
  json_array('stock_current', @sqlassay_node_stock_current),
  json_array('check_stock_current_unique_sku', @sqlassay_check_stock_current_unique_sku,
    json_array(json_array('stock_current', left(@sqlassay_node_stock_current, 9)))),
  json_array('check_stock_current_never_negative', @sqlassay_check_stock_current_never_negative,
    json_array(json_array('stock_current', left(@sqlassay_node_stock_current, 9)))));
SELECT node, status, failures, message, sample, rows_in_scope AS `rows`, seconds FROM (SELECT position, node, sample,
  coalesce(replace(state, 'excused', 'skipped'), if(blockers IS NULL, 'error', 'skipped')) AS status, rows_in_scope,
  if(state IS NULL, NULL, failures) AS failures, round((own + coalesce(share, 0)) / 1e6, 3) AS seconds,
  CASE WHEN NOT @sqlassay_owns THEN 'commit or roll back your own work first'
    WHEN state IS NULL THEN coalesce(concat('blocked by ', left(blockers, 1000)), 'not run')
    ELSE coalesce(message, CASE WHEN rows_in_scope = 0 THEN 'no rows to check' END) END AS message
FROM (SELECT position, max(node) AS node, if(@sqlassay_run IS NULL, '[]', max(result)) AS result, coalesce(
    group_concat(if(held REGEXP 'fail|error|skip', need, NULL) ORDER BY need SEPARATOR ', '),
    group_concat(if(held = '[]' AND @sqlassay_run > '', need, NULL) ORDER BY need SEPARATOR ', ')) AS blockers
  FROM json_table(@sqlassay_report, '$[*]' COLUMNS (position FOR ORDINALITY, node text PATH '$[0]',
    result longtext PATH '$[1]', NESTED PATH '$[2][*]' COLUMNS (need text COLLATE utf8mb4_bin PATH '$[0]',
    held text PATH '$[1]'))) AS listed GROUP BY position) AS nodes,
json_table(result, '$' COLUMNS (state text PATH '$[0]', failures bigint PATH '$[1]', message longtext PATH '$[2]',
  sample longtext PATH '$[3]', own double PATH '$[4]', scope text PATH '$[5]')) AS results,
json_table(coalesce(scope, '[]'), '$' COLUMNS (rows_in_scope bigint PATH '$[0]', share real PATH '$[1]')) AS scopes
) AS outcome WHERE (@sqlassay_failed := concat(replace(left(@sqlassay_failed, 180), 'there is no report', ''),
  if(status IN ('fail', 'error'), concat(', ', node, ' (', status, ')'), ''))) IS NOT NULL ORDER BY position;
SET character_set_client = @sqlassay_1, character_set_results = @sqlassay_2, collation_connection = @sqlassay_3,
  sql_mode = @sqlassay_4, sql_auto_is_null = @sqlassay_5, time_zone = @sqlassay_6, group_concat_max_len = @sqlassay_7,
  max_sort_length = @sqlassay_8, sql_select_limit = @sqlassay_9, autocommit = @sqlassay_10,
  explicit_defaults_for_timestamp = @sqlassay_11, foreign_key_checks = @sqlassay_12
  /*!80000 , transaction_isolation = @sqlassay_13 */ /*M! , default_regex_flags = @sqlassay_13,
  max_recursive_iterations = @sqlassay_14, optimizer_switch = @sqlassay_15, tx_isolation = @sqlassay_16 */;

-- MySQL has no conditional SIGNAL, but it quotes a value that a setting cannot take.
SET sql_notes = if(@sqlassay_failed = '', if(@@sql_notes, 'ON', 'OFF'),
  concat('sqlassay: ', trim(', ' FROM @sqlassay_failed)));
