# Databricks shares it. See ../duckdb/vocabulary.yml for what each key means.

traits: >
  truncating_cast whole_decimal substring_from_end_or_zero elapsed_date_diff subscripts_from_zero subscripts_from_end
  series_as_array continuous_percentile backslash_escapes_like dollar_backreferences
  like_always_escapes dates_differ_by_an_interval dates_stay_dates converts_text logarithm_may_be_null
  quotes_letters_in_formats

portable: >
  addmonths anyvalue argmax argmin array arrayappend arrayfilter arraymax arraymin arrayprepend arraysize arraysort
  ascii date_part datepart dayofweek decodecase equalnull explode first generateseries initcap isnotnull isnull
  jsonextractscalar last lastday levenshtein make_date median nvl2 pmod posexplode quantile regexpextract regexpsplit
  safedivide sha sha2 strtotime strtounix struct timestampadd timestampdiff timestrtotime transform translate
  tsordsadd unixdate unixtostr varmap weekofyear

untranslatable: date_part_of_another_field number_format_other_than_zeros

idioms:
  # The average of decimals would keep only a few more places, so a small rate would be 0.
  averaged: CAST(_this AS DOUBLE)
  # As Fabricks spells it, but for the values that it would confuse with others.
  sqlassay_text: coalesce(regexp_replace(CAST(_arg1 AS STRING), '^-1$|[*~]', '~$0'), '-1')
  sqlassay_row_hash: >
    md5(to_json(map_filter(from_json(to_json(struct(*), map('timestampFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSSXXX',
    'timestampNTZFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS')), 'map<string,string>'), (name, value) -> name RLIKE '^.?[^_]')))
  # Other engines round where Spark cuts: a double to the even neighbour, and a decimal or a text away from zero.
  cast_to_integer: >
    CASE WHEN typeof(_this) IN ('double', 'float') THEN CAST(rint(CAST(_this AS DOUBLE)) AS _to)
    ELSE CAST(round(CAST(_this AS DECIMAL(38, 18))) AS _to) END
  try_cast_to_integer: >
    CASE WHEN typeof(_this) IN ('double', 'float') THEN TRY_CAST(rint(TRY_CAST(_this AS DOUBLE)) AS _to)
    ELSE TRY_CAST(round(TRY_CAST(_this AS DECIMAL(38, 18))) AS _to) END
  unbounded_decimal: null
  cutting_cast: null
  fractional_division: (CAST(_this AS DOUBLE) / _expression)
  # The result's type follows that of the operands, which only the database knows.
  integer_division: null
  whole_division: >
    CASE WHEN typeof(_this + _expression) LIKE '%int' THEN _this DIV _expression
    ELSE raise_error('// on fractions has no form in Spark') END
  common_logarithm: log10(_this)
  substring_from_end: substring(_this, _start<, if(_start = 0, -1, 0) + _length>)
  substring_clipped: substring(_this, greatest(_start, 1)<, greatest(least(_start, 1) - 1, -_length) + _length>)
  substring_of_signed_length: null
  left_of_signed_length: left(_this, if(0 > _expression, length(_this) + _expression, _expression))
  right_of_signed_length: right(_this, if(0 > _expression, length(_this) + _expression, _expression))
  replace_first_match: null
  # In a replacement, \1 becomes $1 and $ becomes \$.
  replace_all_matches: >
    regexp_replace(_this, _expression,
    regexp_replace(replace(_replacement, '$', '\\$'), '\\G((?:[^\\\\]|\\\\[^0-9])*)\\\\([0-9])', '$1\\$$2'))
  regex_with_options: null
  regexpfullmatch: (_this RLIKE concat('^(?:', _expression, ')\\z'))
  chr: null
  subscript: null
  whole_seconds: second(_expression)
  dayofweekiso: (weekday(_this) + 1)
  dayofyear: dayofyear(_this)
  weekofyear: weekofyear(_this)
  week: weekofyear(_this)
  other_field_of_a_time: null
  date_part: (date_part(_field, _this) - if(lower(_field) IN ('dow', 'dayofweek'), 1, 0))
  dayname: date_format(_this, 'EEEE')
  monthname: date_format(_this, 'MMMM')
  timetounix: (unix_micros(CAST(_this AS TIMESTAMP)) / 1000000)
  at_time_zone: null
  letters_in_a_time_format: null
  years_crossed: (year(_this) - year(_expression))
  quarters_crossed: ((year(_this) - year(_expression)) * 4 + quarter(_this) - quarter(_expression))
  months_crossed: ((year(_this) - year(_expression)) * 12 + month(_this) - month(_expression))
  dates_between: &days (unix_date(CAST(_this AS DATE)) - unix_date(CAST(_expression AS DATE)))
  days_crossed: *days
  hours_crossed: timestampdiff(HOUR, date_trunc('HOUR', _expression), date_trunc('HOUR', _this))
  minutes_crossed: timestampdiff(MINUTE, date_trunc('MINUTE', _expression), date_trunc('MINUTE', _this))
  seconds_crossed: timestampdiff(SECOND, date_trunc('SECOND', _expression), date_trunc('SECOND', _this))
  other_units_crossed: null
  arraycontains: CASE WHEN _this IS NOT NULL AND _expression IS NOT NULL THEN coalesce(array_contains(_this, _expression), false) END
  generateseries: null
  count_without_argument: count(*)
  # collect_list drops NULLs.
  arrayagg: if(count(*) = 0, NULL, transform(collect_list(struct(_this AS item)), entry -> entry.item))
  quantile: null
  percentilecont: null
  percentiledisc: null
  union_by_name: null

# Those of Apache Spark 4.3.
functions: >
  abs acos acosh add_months aes_decrypt aes_encrypt aggregate and any any_value approx_count_distinct
  approx_percentile approx_top_k approx_top_k_accumulate approx_top_k_combine approx_top_k_estimate array array_agg
  array_append array_compact array_contains array_distinct array_except array_insert array_intersect array_join
  array_max array_min array_position array_prepend array_remove array_repeat array_size array_sort array_union
  arrays_overlap arrays_zip ascii asin asinh assert_true atan atan2 atanh avg base64 between bigint bin binary
  bit_and bit_count bit_get bit_length bit_or bit_xor bitmap_and_agg bitmap_bit_position bitmap_bucket_number
  bitmap_construct_agg bitmap_count bitmap_or_agg bool_and bool_or boolean bround btrim cardinality case cast cbrt
  ceil ceiling char char_length character_length chr coalesce collate collation collations collect_list collect_set
  collect_union concat concat_ws contains conv convert_timezone corr cos cosh cot count count_if count_min_sketch
  counter_diff covar_pop covar_samp crc32 csc cume_dist curdate current_catalog current_database current_date
  current_path current_schema current_time current_timestamp current_timezone current_user date date_add date_diff
  date_format date_from_unix_date date_part date_sub date_trunc dateadd datediff datepart day dayname dayofmonth
  dayofweek dayofyear decimal decode degrees dense_rank div double e element_at elt encode endswith equal_null every
  exists exp explode explode_outer expm1 extract factorial filter find_in_set first first_value flatten float floor
  forall format_number format_string from_avro from_base32 from_csv from_json from_protobuf from_unixtime
  from_utc_timestamp from_xml get get_json_object getbit greatest grouping grouping_id hash hex histogram_numeric
  hll_sketch_agg hll_sketch_estimate hll_union hll_union_agg hmac hour hypot if ifnull ilike in initcap inline
  inline_outer input_file_block_length input_file_block_start input_file_name instr int is_valid_utf8
  is_valid_variant is_variant_null isnan isnotnull isnull jaro_winkler_similarity java_method json_array_length
  json_object_keys json_tuple kll_merge_agg_bigint kll_merge_agg_double kll_merge_agg_float kll_sketch_agg_bigint
  kll_sketch_agg_double kll_sketch_agg_float kll_sketch_get_n_bigint kll_sketch_get_n_double kll_sketch_get_n_float
  kll_sketch_get_quantile_bigint kll_sketch_get_quantile_double kll_sketch_get_quantile_float
  kll_sketch_get_rank_bigint kll_sketch_get_rank_double kll_sketch_get_rank_float kll_sketch_merge_bigint
  kll_sketch_merge_double kll_sketch_merge_float kll_sketch_to_string_bigint kll_sketch_to_string_double
  kll_sketch_to_string_float kurtosis lag last last_day last_value lcase lead least left len length levenshtein like
  listagg ln localtime localtimestamp locate log log10 log1p log2 lower lpad ltrim luhn_check make_date
  make_dt_interval make_interval make_time make_timestamp make_timestamp_ltz make_timestamp_ntz make_valid_utf8
  make_ym_interval map map_concat map_contains_key map_entries map_filter map_from_arrays map_from_entries map_keys
  map_values map_zip_with mask max max_by md5 mean measure median min min_by minute mod mode
  monotonically_increasing_id month monthname months_between named_struct nanvl negative next_day not now nth_value
  ntile nullif nullifzero nvl nvl2 octet_length or overlay parse_json parse_url percent_rank percentile
  percentile_approx percentile_cont percentile_disc pi pmod posexplode posexplode_outer position positive pow power
  printf python_worker_logs quarter quote radians raise_error rand randn random randstr range rank reduce reflect
  regexp regexp_count regexp_extract regexp_extract_all regexp_instr regexp_like regexp_replace regexp_substr
  regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy repeat replace reverse
  right rint rlike round row_number rpad rtrim schema_of_avro schema_of_csv schema_of_json schema_of_variant
  schema_of_variant_agg schema_of_xml sec second sentences sequence session_user session_window sha sha1 sha2
  shiftleft shiftright shiftrightunsigned shuffle sign signum sin sinh size skewness slice smallint some sort_array
  soundex space spark_partition_id split split_part sql_keywords sqrt st_asbinary st_geogfromwkb st_geomfromwkb
  st_setsrid st_srid stack startswith std stddev stddev_pop stddev_samp str_to_map string string_agg struct substr
  substring substring_index sum tan tanh theta_difference theta_intersection theta_intersection_agg theta_sketch_agg
  theta_sketch_estimate theta_union theta_union_agg time time_bucket time_diff time_from_micros time_from_millis
  time_from_seconds time_to_micros time_to_millis time_to_seconds time_trunc timestamp timestamp_micros
  timestamp_millis timestamp_nanos timestamp_seconds tinyint to_avro to_base32 to_binary to_char to_csv to_date
  to_json to_number to_protobuf to_time to_timestamp to_timestamp_ltz to_timestamp_ntz to_unix_timestamp
  to_utc_timestamp to_varchar to_variant_object to_xml transform transform_keys transform_values translate trim
  trunc try_add try_aes_decrypt try_avg try_divide try_element_at try_make_interval try_make_timestamp
  try_make_timestamp_ltz try_make_timestamp_ntz try_mod try_multiply try_parse_json try_parse_url try_reflect
  try_subtract try_sum try_to_binary try_to_date try_to_number try_to_time try_to_timestamp try_url_decode
  try_validate_utf8 try_variant_array_append try_variant_get try_variant_insert try_variant_set
  tuple_difference_double tuple_difference_integer tuple_difference_theta_double tuple_difference_theta_integer
  tuple_intersection_agg_double tuple_intersection_agg_integer tuple_intersection_double tuple_intersection_integer
  tuple_intersection_theta_double tuple_intersection_theta_integer tuple_sketch_agg_double tuple_sketch_agg_integer
  tuple_sketch_estimate_double tuple_sketch_estimate_integer tuple_sketch_summary_double
  tuple_sketch_summary_integer tuple_sketch_theta_double tuple_sketch_theta_integer tuple_union_agg_double
  tuple_union_agg_integer tuple_union_double tuple_union_integer tuple_union_theta_double tuple_union_theta_integer
  typeof ucase unbase64 unhex uniform unix_date unix_micros unix_millis unix_nanos unix_seconds unix_timestamp upper
  url_decode url_encode user uuid validate_utf8 var_pop var_samp variance variant_array_append variant_delete
  variant_explode variant_explode_outer variant_get variant_insert variant_set variant_strip_nulls vector_avg
  vector_cosine_similarity vector_inner_product vector_l2_distance vector_norm vector_normalize vector_sum version
  weekday weekofyear when width_bucket window window_time xpath xpath_boolean xpath_double xpath_float xpath_int
  xpath_long xpath_number xpath_short xpath_string xxhash64 year zeroifnull zip_with
  identifier timediff timestampadd timestampdiff try_cast
