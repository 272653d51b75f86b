# See ../duckdb/vocabulary.yml for what each key means. What is written here runs on both MariaDB and MySQL 8.

traits: >
  backslash_escapes_like like_always_escapes like_ignores_case no_group_by_all subqueries_need_aliases
  cutting_cast substring_from_end whole_seconds

untranslatable: week other_field_of_a_time weekofyear

idioms:
  sqlassay_exact: sha2(CAST(_arg1 AS BINARY), 256)
  sqlassay_text: coalesce(hex(CAST(_arg1 AS BINARY)), 'NULL')
  averaged: CAST(_this AS DOUBLE)
  # The script gives MariaDB its own name for this collation.
  compared_text: _this COLLATE utf8mb4_0900_bin

  # compiler/translate/exactness/forms.py explains these. The character set of a number or a time is 'binary', except
  # that MySQL gives a computed time another.
  exactly.text: CONVERT(_arg1 USING utf8mb4) COLLATE utf8mb4_0900_bin
  exactly.is_not_text: (CHARSET(_arg1) = 'binary' OR COERCIBILITY(_arg1) = COERCIBILITY(0))
  exactly.seems_no_text: CHARSET(_arg1) = 'binary'
  exactly.key: if(_arg2, '', CAST(CONVERT(_arg1 USING utf8mb4) AS BINARY))
  exactly.either: if(_arg1, _arg2, _arg3)
  exactly.either_by_index: (_arg1 AND _arg2 OR NOT _arg1 AND _arg3)
  exactly.checked_pick: >
    if(exp(710 * char_length('to take the least or greatest text exactly, CAST it AS text')
    * coalesce(NOT _arg3 AND CONVERT(_arg1 USING utf8mb4) != _arg2, 0)), _arg1, NULL)
  exactly.no_text_in_a_recursive_union: >
    if(exp(710 * char_length('for a recursive UNION of text, CAST it AS text') * (NOT _arg2)), _arg1, NULL)
  exactly.no_text_in_an_outer_using: exp(710 * char_length('to join text exactly, write ON in place of USING') * (NOT _arg2))

  # A query has no other way to raise than an overflow, whose message quotes the expression.
  checked_addend: >
    CASE WHEN COERCIBILITY(coalesce(_this, 0)) = COERCIBILITY(0)
    OR exp(710 * char_length(concat('add an INTERVAL to a time', _this))) THEN _this END
  checked_number: >
    CASE WHEN COERCIBILITY(coalesce(_this, 0)) = COERCIBILITY(0)
    OR regexp_instr(_this, '^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)? *$')
    OR exp(710 * char_length(concat('not a number', _this))) THEN _this END
  checked_time: >
    CASE WHEN regexp_instr(_this, '^ *[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}([ T][0-9:.]+)? *$') AND to_days(_this)
    OR exp(710 * char_length(concat('not a time without an offset', _this))) THEN _this END

  cast_of_null: "NULL"
  cast_to_integer: CAST(CAST(_this AS DECIMAL(65, 30)) AS SIGNED)
  truncating_cast: &truncated CAST(truncate(CAST(_this AS DECIMAL(65, 30)), 0) AS SIGNED)
  cast_of_a_whole_number: *truncated
  cast_to_scale: CAST(_this AS _to)
  unbounded_decimal: CAST(_this AS DOUBLE)
  cast_to_float: CAST(_this AS DOUBLE)
  cast_to_boolean: >
    CASE WHEN COERCIBILITY(coalesce(_this, 0)) = COERCIBILITY(0) THEN _this != 0
    WHEN lower(_this) IN ('true' COLLATE utf8mb4_0900_bin, 't', '1') THEN true
    WHEN lower(_this) IN ('false' COLLATE utf8mb4_0900_bin, 'f', '0') THEN false
    WHEN exp(710 * char_length(concat('not a boolean', _this))) THEN NULL END
  cast_to_date: CAST(_this AS DATE)
  day_as_date: CAST(_this AS DATE)
  cast_to_timestamp: CAST(_this AS DATETIME(6))
  day_as_timestamp: CAST(_this AS DATETIME(6))
  cast_to_another_type: null
  try_cast: null
  cutting_cast: null

  fractional_division: (CAST(_this AS DOUBLE) / _expression)
  integer_division: null
  round: round(CAST(_this AS DECIMAL(65, 30))<, _decimals>)
  common_logarithm: log10(_this)
  pmod: (_arg1 % _arg2 + CASE WHEN 0 > _arg1 % _arg2 AND _arg2 > 0 THEN _arg2 ELSE 0 END)
  countif: count(CASE WHEN _this THEN 1 END)
  filtered_aggregate: _of_a_case
  greatest_by_coalescing: _call
  least_by_coalescing: _call
  # Its bits have no sign.
  bitwisenot: null
  bitwiseand: null
  bitwiseor: null
  bitwisexor: null
  bitwiseleftshift: null
  bitwiserightshift: null
  count_without_argument: count(*)
  isnotnull: (_arg1 IS NOT NULL)

  substring_from_end: >
    substring(_this, CASE WHEN _start = 0 THEN 1 ELSE greatest(_start, -char_length(_this)) END<, least(0, _start + char_length(_this)) - (_start = 0) + _length>)
  substring_from_end_or_zero: substring(_this, CASE WHEN _start = 0 THEN 1 ELSE greatest(_start, -char_length(_this)) END<, least(0, _start + char_length(_this)) + _length>)
  substring_clipped: substring(_this, greatest(_start, 1)<, least(_start, 1) - 1 + _length>)
  left_of_signed_length: left(_this, CASE WHEN 0 > _expression THEN char_length(_this) ELSE 0 END + _expression)
  right_of_signed_length: right(_this, CASE WHEN 0 > _expression THEN char_length(_this) ELSE 0 END + _expression)
  strposition: locate(_substr, CONVERT(_this USING utf8mb4) COLLATE utf8mb4_bin<, _position>)
  contains: (locate(_expression, CONVERT(_this USING utf8mb4) COLLATE utf8mb4_bin) != 0)
  startswith: (locate(_expression, CONVERT(_this USING utf8mb4) COLLATE utf8mb4_bin) = 1)
  endswith: (locate(reverse(_expression), reverse(CONVERT(_this USING utf8mb4)) COLLATE utf8mb4_bin) = 1)
  regexplike: (regexp_instr(CONVERT(_this USING utf8mb4) COLLATE utf8mb4_bin, _expression) != 0)
  regexpfullmatch: (regexp_instr(CONVERT(_this USING utf8mb4) COLLATE utf8mb4_bin, concat('^(?:', _expression, ')\\z')) != 0)
  replace_all_matches: >
    CONVERT(regexp_replace(CONVERT(_this USING utf8mb4) COLLATE utf8mb4_bin, _expression, _replacement) USING utf8mb4)
  replace_first_match: null
  computed_replacement: null
  trim_of_several_characters: null
  regex_with_options: null
  chr: null
  ascii: null
  jsonextractscalar: null

  now: now(6)
  currenttimestamp: now(6)
  seconds_later: date_add(CAST(_this AS DATETIME(6)), INTERVAL (_amount) SECOND)
  months_later: date_add(_this, INTERVAL (_amount) MONTH)
  days_later: date_add(_this, INTERVAL (_amount) DAY)
  addmonths: date_add(CAST(_this AS DATE), INTERVAL (_expression) MONTH)
  dates_between: datediff(_this, _expression)
  days_crossed: datediff(_this, _expression)
  months_crossed: ((year(_this) - year(_expression)) * 12 + month(_this) - month(_expression))
  years_crossed: (year(_this) - year(_expression))
  hours_crossed: (to_seconds(_this) DIV 3600 - to_seconds(_expression) DIV 3600)
  minutes_crossed: (to_seconds(_this) DIV 60 - to_seconds(_expression) DIV 60)
  seconds_crossed: (to_seconds(_this) - to_seconds(_expression))
  whole_units_between: (timestampdiff(SECOND, _expression, _this) DIV _seconds)
  whole_months_between: null
  whole_calendar_units_between: null
  start_of_the_year: CAST(makedate(year(_this), 1) AS DATETIME)
  start_of_the_month: CAST(subdate(CAST(_this AS DATE), dayofmonth(_this) - 1) AS DATETIME)
  start_of_the_week: CAST(subdate(CAST(_this AS DATE), weekday(_this)) AS DATETIME)
  start_of_the_day: CAST(CAST(_this AS DATE) AS DATETIME)
  start_of_the_hour: date_add(CAST(CAST(_this AS DATE) AS DATETIME), INTERVAL (hour(_this)) HOUR)
  year: year(_this)
  quarter: quarter(_this)
  month: month(_this)
  weekofyear: weekofyear(_this)
  dayofmonth: dayofmonth(_this)
  dayofyear: dayofyear(_this)
  hour: hour(_this)
  minute: minute(_this)
  whole_seconds: second(_expression)
  fractional_seconds: (second(_expression) + microsecond(_expression) * 0.000001)
  week: weekofyear(_this)
  dayofweekiso: (weekday(_this) + 1)
  strtotime: null
  strtodate: null
  other_field_of_a_time: null
  datetrunc: null
  timestamptrunc: null
  quarters_crossed: null
  other_units_crossed: null
  arithmetic_on_a_time: null
  interval_as_a_value: null
  interval_between_dates: null
  uncommon_time_format: null
  date_with_a_format_or_zone: null
  at_time_zone: null

  spark.weekday: weekday(_arg1)
  first: null
  last: null
  struct: null
  subscript: null
  full_join: null
  asof_or_positional_join: null
  lateral: null
  column_names_after_an_alias: null
  offset_without_limit: null
  rollup: null
  cube: null
  groupingsets: null
  star_with_changes: null
  order_by_all: null
  union_by_name: null
  tsordsadd: date_add(CAST(_this AS DATE), INTERVAL (_expression) DAY)
  arrayagg: null
  pad: null
  safedivide: null
  unixtotime: null

# Reserved on either engine.
reserved_words: >
  accessible add all alter analyze and as asc asensitive before between bigint binary blob both by call cascade case
  change char character check collate column condition constraint continue convert create cross cume_dist current_date
  current_role current_time current_timestamp current_user cursor database databases day_hour day_microsecond
  day_minute day_second dec decimal declare default delayed delete delete_domain_id dense_rank desc describe
  deterministic distinct distinctrow div do_domain_ids double drop dual each else elseif empty enclosed escaped except
  exists exit explain false fetch first_value float float4 float8 for force foreign from fulltext function generated
  get grant group grouping groups having high_priority hour_microsecond hour_minute hour_second if ignore
  ignore_domain_ids in index infile inner inout insensitive insert int int1 int2 int3 int4 int8 integer intersect
  interval into io_after_gtids io_before_gtids is iterate join json_table key keys kill lag last_value lateral lead
  leading leave left like limit linear lines load localtime localtimestamp lock long longblob longtext loop
  low_priority master_demote_to_replica master_demote_to_slave master_ssl_verify_server_cert match maxvalue mediumblob
  mediumint mediumtext middleint minute_microsecond minute_second mod modifies natural no_write_to_binlog not
  nth_value ntile null numeric of offset on optimize optimizer_costs option optionally or order out outer outfile over
  page_checksum parse_vcol_expr partition percent_rank portion precision primary procedure purge range rank read
  read_write reads real recursive ref_system_id references regexp release rename repeat replace require resignal
  restrict return returning revoke right rlike row row_number rows schema schemas second_microsecond select sensitive
  separator set show signal smallint spatial specific sql sql_big_result sql_calc_found_rows sql_small_result
  sqlexception sqlstate sqlwarning ssl starting stats_auto_recalc stats_persistent stats_sample_pages stored
  straight_join system table terminated then tinyblob tinyint tinytext to trailing trigger true undo union unique
  unlock unsigned update usage use using utc_date utc_time utc_timestamp values varbinary varchar varcharacter varying
  virtual when where while window with write xor year_month zerofill

# Those that both engines have.
functions: >
  abs acos adddate addtime aes_decrypt aes_encrypt ascii asin atan atan2 avg benchmark bin bit_and bit_count
  bit_length bit_or bit_xor cast ceil ceiling char char_length character_length charset coalesce coercibility
  collation compress concat concat_ws connection_id conv convert convert_tz cos cot count crc32 cume_dist curdate
  current_date current_time current_timestamp curtime database date date_add date_format date_sub datediff day dayname
  dayofmonth dayofweek dayofyear degrees dense_rank elt exp export_set extract extractvalue field find_in_set
  first_value floor format found_rows from_base64 from_days from_unixtime get_lock greatest group_concat hex hour if
  ifnull inet6_aton inet6_ntoa inet_aton inet_ntoa insert instr interval is_free_lock is_ipv4 is_ipv4_compat
  is_ipv4_mapped is_ipv6 is_used_lock isnull json_array json_array_append json_array_insert json_arrayagg
  json_contains json_contains_path json_depth json_extract json_insert json_keys json_length json_merge
  json_merge_patch json_merge_preserve json_object json_objectagg json_overlaps json_pretty json_quote json_remove
  json_replace json_search json_set json_table json_type json_unquote json_valid json_value lag last_day
  last_insert_id last_value lcase lead least left length ln load_file locate log log10 log2 lower lpad ltrim make_set
  makedate maketime master_pos_wait max md5 microsecond mid min minute mod month monthname name_const now nth_value
  ntile nullif oct octet_length ord percent_rank period_add period_diff pi position pow power quarter quote
  radians rand random_bytes rank regexp_instr regexp_replace regexp_substr release_all_locks release_lock repeat
  replace reverse right round row_count row_number rpad rtrim schema schemas sec_to_time second session_user sha sha1
  sha2 sign sin sleep soundex space sqrt std stddev stddev_pop stddev_samp str_to_date strcmp subdate substr substring
  substring_index subtime sum sysdate system_user tan time time_format time_to_sec timediff timestamp timestampadd
  timestampdiff to_base64 to_days to_seconds trim truncate ucase uncompress uncompressed_length unhex unix_timestamp
  updatexml upper user utc_date utc_time utc_timestamp uuid uuid_short var_pop var_samp variance version week weekday
  weekofyear year yearweek
