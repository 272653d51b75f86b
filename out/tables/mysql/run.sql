-- run.sql for mysql, compiled by sqlassay. Edit the project, not this file.
-- Run it: mysql --table <database> < run.sql
-- Reads: billing.accounts
--        billing.invoices
-- Writes: nothing

-- MACHINERY. A node's variable holds [status, failures, message, sample, microseconds, scope]. All are emptied first.
SET @sqlassay_run = NULL, @sqlassay_report = '[]', @sqlassay_failed = 'there is no report', @sqlassay_check = '{}',
  @sqlassay_query = 'DO 0', @sqlassay_sample = 'DO 0';
PREPARE sqlassay_query FROM @sqlassay_query; EXECUTE sqlassay_query;
SET @sqlassay_1 = @@character_set_client, @sqlassay_2 = @@character_set_results, @sqlassay_3 = @@collation_connection,
  @sqlassay_4 = @@sql_mode, @sqlassay_5 = @@sql_auto_is_null, @sqlassay_6 = @@time_zone,
  @sqlassay_7 = @@group_concat_max_len, @sqlassay_8 = @@max_sort_length, @sqlassay_9 = @@sql_select_limit
  /*M! , @sqlassay_10 = @@default_regex_flags, @sqlassay_11 = @@max_recursive_iterations,
  @sqlassay_12 = @@optimizer_switch */;
SET character_set_client = utf8mb4, character_set_results = utf8mb4, collation_connection = collation(_utf8mb4''),
  sql_mode = 'STRICT_ALL_TABLES,ERROR_FOR_DIVISION_BY_ZERO,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION',
  sql_auto_is_null = 0, time_zone = '+00:00', group_concat_max_len = 4194304, max_sort_length = 1024,
  sql_select_limit = 18446744073709551615
  /*M! , default_regex_flags = '', max_recursive_iterations = 4294967295,
  optimizer_switch = 'subquery_cache=off,condition_pushdown_from_having=off' */;
SET @sqlassay_run = if(row_count() >= 0, uuid(), NULL), @sqlassay_room = @@max_allowed_packet DIV 4,
  @sqlassay_check_billing_invoices_unique_id = '[]', @sqlassay_check_billing_invoices_references_account_id = '[]',
  @sqlassay_check_billing_invoices_range_total = '[]', @sqlassay_check_billing_invoices_paid_in_full = '[]',
  @sqlassay_check_billing_invoices_freshness_issued_at = '[]';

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

-- The rows in scope of billing.invoices
SET @sqlassay_scope_1 = NULL, @sqlassay_scope_2 = NULL;
SELECT json_array((SELECT count(*) FROM `billing`.`invoices`),
  timestampdiff(microsecond, now(6), sysdate(6)) / 4) INTO @sqlassay_scope_1;
SELECT json_array((SELECT count(*) FROM `billing`.`invoices` AS sqlassay_row
  WHERE (status = 'settled' COLLATE /*M! utf8mb4_nopad_bin */ /*!80000 utf8mb4_0900_bin */)),
    timestampdiff(microsecond, now(6), sysdate(6))) INTO @sqlassay_scope_2;

-- check_billing_invoices_unique_id (check, checks/invoices.yml)
-- unique: [id]
SET @sqlassay_check = json_object('result', '@sqlassay_check_billing_invoices_unique_id', 'scope', @sqlassay_scope_1,
  'one', 'key appears more than once', 'many', 'keys appear more than once', 'columns', json_array('id'), 'query', "
  SELECT SQL_BIG_RESULT `id` FROM `billing`.`invoices`
  GROUP BY `id`, if(COERCIBILITY(coalesce(`id`)) <> COERCIBILITY(0),
    if(length(`id`) > 255, unhex(sha2(`id`, 256)), CAST(`id` AS BINARY)), NULL) HAVING count(*) > 1");
EXECUTE sqlassay_compose; PREPARE sqlassay_query FROM @sqlassay_query; EXECUTE sqlassay_query;
PREPARE sqlassay_query FROM @sqlassay_sample; EXECUTE sqlassay_query;

-- check_billing_invoices_references_account_id (check, checks/invoices.yml)
-- references: {columns: [account_id], to: billing.accounts, to_columns: [id]}
SET @sqlassay_integers = 0;
SHOW FULL COLUMNS FROM `billing`.`invoices` WHERE (@sqlassay_integers :=
  @sqlassay_integers + (Field IN ('account_id') AND Type LIKE '%int%' AND Collation IS NULL)) IS NULL;
SHOW FULL COLUMNS FROM `billing`.`accounts` WHERE (@sqlassay_integers :=
  @sqlassay_integers + (Field IN ('id') AND Type LIKE '%int%' AND Collation IS NULL)) IS NULL;
SET @sqlassay_query = if(@sqlassay_integers = 2, "SELECT json_array(NULL, count(*), now(6)) FROM `billing`.`invoices`
  WHERE `account_id` IS NOT NULL
    AND (`account_id`) NOT IN (SELECT * FROM (SELECT p.`id` AS theirs FROM `billing`.`accounts` AS p) AS parent
      WHERE theirs IS NOT NULL) INTO @sqlassay_check_billing_invoices_references_account_id", 'DO 0');
PREPARE sqlassay_query FROM @sqlassay_query; EXECUTE sqlassay_query;
SET @sqlassay_check = json_object('result', '@sqlassay_check_billing_invoices_references_account_id',
  'scope', @sqlassay_scope_1, 'counted', @sqlassay_check_billing_invoices_references_account_id, 'shows', 'values',
  'one', 'row has no parent in billing.accounts', 'many', 'rows have no parent in billing.accounts',
  'columns', json_array('account_id'), 'query', "
  SELECT ours AS `account_id` FROM (
    SELECT `account_id` AS ours FROM `billing`.`invoices` WHERE `account_id` IS NOT NULL) AS child
  WHERE unhex(sha2(CASE WHEN COERCIBILITY(coalesce(ours)) <> COERCIBILITY(0)
    OR (SELECT COERCIBILITY(coalesce(p.`id`)) <> COERCIBILITY(0) FROM `billing`.`accounts` AS p LIMIT 1)
    THEN if(CHARSET(concat(ours)) = 'binary', CAST(ours AS BINARY), CAST(CONVERT(ours USING utf8mb4) AS BINARY))
    WHEN json_valid(CONVERT(coalesce(ours) USING utf8mb4))
      THEN if(format(CAST(concat(ours) AS FLOAT), 30) = format(ours, 30), format(concat(ours), 30), format(ours, 30))
    ELSE concat(ours, if(concat(ours) LIKE '____-__-__%', substring(' 00:00:00.000000', length(ours) - 9), '')) END,
      256))
  NOT IN (SELECT unhex(sha2(CASE WHEN COERCIBILITY(coalesce(theirs)) <> COERCIBILITY(0)
    OR (SELECT COERCIBILITY(coalesce(`account_id`)) <> COERCIBILITY(0) FROM `billing`.`invoices` LIMIT 1)
    THEN if(CHARSET(concat(theirs)) = 'binary', CAST(theirs AS BINARY), CAST(CONVERT(theirs USING utf8mb4) AS BINARY))
    WHEN json_valid(CONVERT(coalesce(theirs) USING utf8mb4))
      THEN if(format(CAST(concat(theirs) AS FLOAT), 30) = format(theirs, 30), format(concat(theirs), 30),
      format(theirs, 30))
    ELSE concat(theirs, if(concat(theirs) LIKE '____-__-__%', substring(' 00:00:00.000000', length(theirs) - 9),
      '')) END, 256)) FROM (SELECT p.`id` AS theirs FROM `billing`.`accounts` AS p) AS parent
      WHERE theirs IS NOT NULL)");
EXECUTE sqlassay_compose; PREPARE sqlassay_query FROM @sqlassay_query; EXECUTE sqlassay_query;
PREPARE sqlassay_query FROM @sqlassay_sample; EXECUTE sqlassay_query;

-- check_billing_invoices_range_total (check, checks/invoices.yml)
-- range: {column: total, min: 0}
SET @sqlassay_check = json_object('result', '@sqlassay_check_billing_invoices_range_total', 'scope', @sqlassay_scope_1,
  'shows', 'values', 'one', 'row has total out of range', 'many', 'rows have total out of range',
  'columns', json_array('total'), 'query', "
  SELECT `total` FROM `billing`.`invoices`
  WHERE CASE WHEN COERCIBILITY(coalesce(`total`, 0)) = COERCIBILITY(0) THEN `total` + 0 < 0
    WHEN COERCIBILITY(coalesce(`total`)) = COERCIBILITY(0)
      THEN exp(710 * length(concat('a number is no value of the type of ', `total`)))
    WHEN CONVERT(`total` USING utf8mb4) COLLATE utf8mb4_bin REGEXP
      '^(?:[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{1,3})?)(?!(?s:.))' THEN concat(`total`) + 0e0 < 0
      OR concat(`total`) + 0e0 = 0 AND CAST(concat(`total`) AS DECIMAL(65, 30)) < 0
    ELSE `total` IS NOT NULL END");
EXECUTE sqlassay_compose; PREPARE sqlassay_query FROM @sqlassay_query; EXECUTE sqlassay_query;
PREPARE sqlassay_query FROM @sqlassay_sample; EXECUTE sqlassay_query;

-- check_billing_invoices_paid_in_full (check, checks/invoices.yml)
-- expression: {name: paid_in_full, sql: paid >= total, where: status = 'settled', warn_above: 0, fail_above: 0.5%}
-- Rounding leaves a few short.
SET @sqlassay_check = json_object('result', '@sqlassay_check_billing_invoices_paid_in_full', 'scope', @sqlassay_scope_2,
  'shows', 'rows', 'one', 'row breaks the condition', 'many', 'rows break the condition', 'columns', json_array(),
  'grade', "CASE WHEN failures > coalesce(CAST(json_value(@sqlassay_scope_2, '$[0]') AS SIGNED), 0) * 0.5 / 100
    THEN 'fail'
    WHEN failures > 0 THEN 'warn' ELSE 'pass' END", 'query', "
  SELECT * FROM `billing`.`invoices` AS sqlassay_row
  WHERE (status = 'settled' COLLATE /*M! utf8mb4_nopad_bin */ /*!80000 utf8mb4_0900_bin */)
    AND (IF(
  CHARSET(paid) = 'binary',
  paid >= total,
  CAST(paid AS CHAR CHARACTER SET utf8mb4) COLLATE /*M! utf8mb4_nopad_bin */ /*!80000 utf8mb4_0900_bin */ >= total
)) IS NOT TRUE");
SHOW FULL COLUMNS FROM `billing`.`invoices` WHERE (@sqlassay_check :=
  json_array_append(@sqlassay_check, '$.columns', if(Extra LIKE '%INVISIBLE%', NULL, Field))) IS NULL;
EXECUTE sqlassay_compose; PREPARE sqlassay_query FROM @sqlassay_query; EXECUTE sqlassay_query;
PREPARE sqlassay_query FROM @sqlassay_sample; EXECUTE sqlassay_query;

-- check_billing_invoices_freshness_issued_at (check, checks/invoices.yml)
-- freshness: {column: issued_at, max_age: 3d}
SELECT json_array(if(failures > 0, 'fail', 'pass'), failures, message, NULL,
  timestampdiff(microsecond, now(6), sysdate(6)), @sqlassay_scope_1) FROM (
  SELECT CASE WHEN unreadable > 0 OR newest IS NULL OR newest < oldest_allowed THEN 1 ELSE 0 END AS failures,
    concat(CASE WHEN unreadable > 0 THEN concat('values that are not ISO dates or timestamps: ', unreadable)
      WHEN newest IS NULL THEN 'there is no value'
      WHEN newest < oldest_allowed
      THEN concat('the newest value, ', concat(left(newest, 19), '+00'), ', is older than 3d')
      ELSE concat('the newest value, ', concat(left(newest, 19), '+00'), ', is within 3d') END,
      CASE WHEN ahead > 0 THEN concat('; ignored as more than 24 hours ahead: ', ahead) ELSE '' END) AS message FROM (
    SELECT max(CASE WHEN moment <= utc_timestamp(6) + INTERVAL 24 HOUR THEN moment END) AS newest,
      count(CASE WHEN moment > utc_timestamp(6) + INTERVAL 24 HOUR THEN 1 END) AS ahead,
      count(*) - count(moment) AS unreadable, utc_timestamp(6) - INTERVAL 72 HOUR AS oldest_allowed
    FROM (SELECT CASE WHEN CONVERT(candidate USING utf8mb4) COLLATE utf8mb4_bin
      NOT REGEXP '^(?!0000)[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])([ T]([01][0-9]|2[0-3]):[0-5][0-9]'
      '(:[0-5][0-9]([.][0-9]+)?(Z|[-+](0[0-9]|1[0-5])(:?[0-5][0-9])?)?)?)?(?!(?s:.))' THEN NULL
        ELSE CAST(regexp_substr(CONVERT(candidate USING utf8mb4), '^.{10}[ T0-9:.]{0,16}') AS DATETIME(6)) - INTERVAL
          time_to_sec(rpad(coalesce(regexp_substr(replace(substring(CONVERT(candidate USING utf8mb4), 11), ':', ''),
          '[-+].*'), ''), 7, '0') + 0) SECOND END AS moment FROM (
        SELECT max(`issued_at`) AS candidate FROM `billing`.`invoices`
        WHERE (COERCIBILITY(coalesce(`issued_at`)) = COERCIBILITY(0)
          AND `issued_at` <= utc_timestamp(6) + INTERVAL 24 HOUR) IS TRUE
        UNION ALL SELECT `issued_at` FROM `billing`.`invoices`
        WHERE NOT ((COERCIBILITY(coalesce(`issued_at`)) = COERCIBILITY(0)
          AND `issued_at` <= utc_timestamp(6) + INTERVAL 24 HOUR) IS TRUE)
      ) AS candidates WHERE candidate IS NOT NULL) AS moments) AS found) AS verdict INTO
        @sqlassay_check_billing_invoices_freshness_issued_at;

-- THE REPORT: each node, with its result and those that can hold it back. The last statement raises if it failed.
SET @sqlassay_report = json_array(
  json_array('check_billing_invoices_unique_id', @sqlassay_check_billing_invoices_unique_id),
  json_array('check_billing_invoices_references_account_id', @sqlassay_check_billing_invoices_references_account_id),
  json_array('check_billing_invoices_range_total', @sqlassay_check_billing_invoices_range_total),
  json_array('check_billing_invoices_paid_in_full', @sqlassay_check_billing_invoices_paid_in_full),
  json_array('check_billing_invoices_freshness_issued_at', @sqlassay_check_billing_invoices_freshness_issued_at));
SELECT node, status, failures, message, sample, rows_in_scope AS `rows`, seconds FROM (SELECT position, node, sample,
  coalesce(state, 'error') AS status, rows_in_scope,
  if(state IS NULL, NULL, failures) AS failures, round((own + coalesce(share, 0)) / 1e6, 3) AS seconds,
  CASE WHEN state IS NULL THEN 'not run'
    ELSE coalesce(message, CASE WHEN rows_in_scope = 0 THEN 'no rows to check' END) END AS message
FROM (SELECT position, node, if(@sqlassay_run IS NULL, '[]', result) AS result FROM json_table(@sqlassay_report,
  '$[*]' COLUMNS (position FOR ORDINALITY, node text PATH '$[0]', result longtext PATH '$[1]')) AS listed
  LIMIT 5) AS nodes,
json_table(result, '$' COLUMNS (state text PATH '$[0]', failures bigint PATH '$[1]', message longtext PATH '$[2]',
  sample longtext PATH '$[3]', own double PATH '$[4]', scope text PATH '$[5]')) AS results,
json_table(coalesce(scope, '[]'), '$' COLUMNS (rows_in_scope bigint PATH '$[0]', share real PATH '$[1]')) AS scopes
) AS outcome WHERE (@sqlassay_failed := concat(replace(left(@sqlassay_failed, 180), 'there is no report', ''),
  if(status IN ('fail', 'error'), concat(', ', node, ' (', status, ')'), ''))) IS NOT NULL ORDER BY position;
SET character_set_client = @sqlassay_1, character_set_results = @sqlassay_2, collation_connection = @sqlassay_3,
  sql_mode = @sqlassay_4, sql_auto_is_null = @sqlassay_5, time_zone = @sqlassay_6, group_concat_max_len = @sqlassay_7,
  max_sort_length = @sqlassay_8, sql_select_limit = @sqlassay_9
  /*M! , default_regex_flags = @sqlassay_10, max_recursive_iterations = @sqlassay_11,
  optimizer_switch = @sqlassay_12 */;

-- MySQL has no conditional SIGNAL, but it quotes a value that a setting cannot take.
SET sql_notes = if(@sqlassay_failed = '', if(@@sql_notes, 'ON', 'OFF'),
  concat('sqlassay: ', trim(', ' FROM @sqlassay_failed)));
