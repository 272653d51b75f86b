# What translation knows of this dialect. Read only when a query is translated from or into it.

# Where dialects differ in meaning. compiler/translate/ looks for these.
traits: substring_from_end whole_seconds subscripts_from_end

# Idioms of its own that no other dialect can be given. `~` matches a whole value up to 1.5, and a part from 2.0.
untranslatable: regex_operator

# Its functions that may be translated, beside those of ../base/vocabulary.yml.
portable: >
  anyvalue array arrayagg arrayappend arraycontains arraysize ascii chr date_part datefromparts datepart dayname
  dayofweek dayofweekiso explode gcd generateseries jsonextractscalar lastday lcm median monthname nextval now
  percentilecont percentiledisc regexpextract regexpfullmatch sha2 strlen strtotime timetounix translate trunc
  unixtotime unnest week weekofyear

# How to write an idiom of compiler/translate/idioms/, or a node of sqlglot's; null where it cannot be written.
# `_name` stands for a part of it, and `<...>` is left out where that part is absent.
idioms:
  sqlassay_text: coalesce(CAST(to_json(_arg1) AS TEXT), 'null')
  sqlassay_row_hash: md5(CAST(to_json(struct_pack(*COLUMNS('^.?[^_]'))) AS TEXT))
  glob: (_this GLOB _expression)
  truncating_cast: >
    CASE WHEN typeof(_this) IN ('DOUBLE', 'FLOAT') THEN CAST(trunc(TRY_CAST(_this AS DOUBLE)) AS _to)
    WHEN starts_with(typeof(_this), 'DECIMAL') THEN CAST(trunc(TRY_CAST(_this AS DECIMAL(38, 18))) AS _to)
    ELSE CAST(_this AS _to) END
  truncating_try_cast: >
    CASE WHEN typeof(_this) IN ('DOUBLE', 'FLOAT') THEN TRY_CAST(trunc(TRY_CAST(_this AS DOUBLE)) AS _to)
    WHEN starts_with(typeof(_this), 'DECIMAL') THEN TRY_CAST(trunc(TRY_CAST(_this AS DECIMAL(38, 18))) AS _to)
    WHEN typeof(_this) != 'VARCHAR' OR regexp_matches(CAST(_this AS VARCHAR), '^ *[-+]?[0-9]+ *$')
    THEN TRY_CAST(_this AS _to) END
  unbounded_decimal: null
  substring_clipped: substring(_this, CASE WHEN 1 > _start THEN 1 ELSE _start END<, greatest(least(_start, 1) - 1, -_length) + _length>)
  fractional_seconds: (extract(microsecond FROM _expression) / 1000000)
  dates_between: (CAST(_this AS DATE) - CAST(_expression AS DATE))
  interval_between_dates: ((_this - _expression) * INTERVAL '1 day')
  whole_units_between: >
    CAST(trunc((epoch(CAST(_this AS TIMESTAMP)) - epoch(CAST(_expression AS TIMESTAMP))) / _seconds) AS BIGINT)
  whole_months_between: null
  whole_calendar_units_between: null
  integer_division: (_this // _expression)
  array_series_either_way: generate_series(_start, _end, CASE WHEN _start > _end THEN -1 ELSE 1 END)
  cutting_cast: null
  subscript_from_zero: (_this)[CASE WHEN ends_with(typeof(_this), ']') THEN _position ELSE _key END]
  computed_subscript: null
  subscript_before_the_start: null
  continuous_percentile: quantile_cont(_this, _quantile)
  isnull: (_arg1 IS NULL)
  isnotnull: (_arg1 IS NOT NULL)
  pmod: (_arg1 % _arg2 + CASE WHEN 0 > _arg1 % _arg2 AND _arg2 > 0 THEN _arg2 ELSE 0 END)
  spark.weekday: (isodow(_arg1) - 1)
  truncated_quotient: CAST(trunc(_this // _expression) AS BIGINT)
  calendar_shift: cast_to_type(_sum, _this)
  tsordsadd: (CAST(_this AS DATE) + CAST(_expression AS INTEGER))
  addmonths: CAST(CAST(_this AS DATE) + to_months(_expression) AS DATE)
  seconds_since_1970: CAST(floor(epoch(CAST(_this AS TIMESTAMPTZ))) AS BIGINT)
  milliseconds_in_a_time_format: _call
  spark.attimezone: timezone(_zone, timezone('UTC', CAST(_this AS TIMESTAMP)))
  spark.fromtimezone: timezone('UTC', timezone(_zone, CAST(_this AS TIMESTAMP)))
  spark.dayname: strftime(_this, '%a')
  spark.monthname: strftime(_this, '%b')
  spark.median: median(CAST(_this AS DOUBLE))
  spark.isnan: coalesce(isnan(_this), false)
  spark.arrayagg: "list_filter(coalesce(list(_this), []), lambda item: item IS NOT NULL)"
  spark.arrayuniqueagg: "list_filter(coalesce(list(DISTINCT _this), []), lambda item: item IS NOT NULL)"
  # Spark reads a text as a time wherever it wants one.
  shifted_time: CAST(_this AS TIMESTAMPTZ)
  time_with_fields: CAST(_this AS TIMESTAMP)
  spark.format_number: >
    (CASE WHEN 0 > _arg1 THEN '-' ELSE '' END || regexp_replace(_arg2 || CAST(CASE WHEN abs(_arg1) > 1e15
    THEN CAST(abs(_arg1) AS BIGINT) ELSE CAST(CAST(abs(_arg1) AS FLOAT8) AS BIGINT) END AS TEXT),
    '^0*([1-9][0-9]{' || length(_arg2) || ',}|[0-9]{' || length(_arg2) || '})$', '\1'))
  spark.arraytostring: >
    CASE WHEN _this IS NOT NULL
    THEN coalesce(array_to_string(list_transform(_this, lambda item: coalesce(CAST(item AS TEXT)<, _null>)), _expression), '') END
  spark.arraycontains: (_expression = ANY(_this))

# Words that must be quoted to be names.
reserved_words: >
  all analyse analyze and anti any array as asc asof asymmetric at authorization binary both by case cast check
  collate collation column columns concurrently constraint create cross default deferrable desc describe distinct do
  else end except false fetch for foreign freeze from full generated glob group having ilike in initially inner
  intersect into is isnull join lambda lateral leading left like limit map natural not notnull null offset on only
  or order outer overlaps pivot pivot_longer pivot_wider placing positional primary qualify references returning
  right select semi show similar some struct summarize symmetric table tablesample then to trailing true try_cast
  tuple union unique unpack unpivot using variadic verbose when where window with

# The engine's functions, from its catalog, and the syntax that looks like one.
functions: >
  abs acos acosh add add_grammar_extension age aggregate ago alias any_value apply approx_count_distinct
  approx_quantile approx_top_k arbitrary arg_max arg_max_null arg_max_nulls_last arg_min arg_min_null
  arg_min_nulls_last argmax argmin array_agg array_aggr array_aggregate array_append array_apply array_cat
  array_concat array_contains array_cosine_distance array_cosine_similarity array_cross_product array_distance
  array_distinct array_dot_product array_extract array_filter array_grade_up array_has array_has_all array_has_any
  array_indexof array_inner_product array_intersect array_length array_negative_dot_product
  array_negative_inner_product array_pop_back array_pop_front array_position array_prepend array_push_back
  array_push_front array_reduce array_resize array_reverse array_reverse_sort array_select array_slice array_sort
  array_to_json array_to_string array_to_string_comma_default array_transform array_unique array_value array_where
  array_zip arrow_scan arrow_scan_dumb ascii asin asinh assert_true atan atan2 atanh avg bar base64 bin binom
  bit_and bit_count bit_length bit_or bit_position bit_xor bitstring bitstring_agg bitstring_byte_comparable
  bool_and bool_or can_cast_implicitly cardinality cast cast_to_type cbrt ceil ceiling century char_length
  character_length checkpoint chr coalesce col_description collate_aa collate_af collate_am collate_ar collate_ar_sa
  collate_as collate_az collate_bal collate_be collate_bg collate_blo collate_bn collate_bo collate_br collate_bs
  collate_ca collate_ceb collate_chr collate_cs collate_cu collate_cy collate_da collate_de collate_de_at
  collate_dsb collate_dz collate_ee collate_el collate_en collate_en_us collate_eo collate_es collate_et collate_fa
  collate_fa_af collate_ff collate_fi collate_fil collate_fo collate_fr collate_fr_ca collate_fy collate_ga
  collate_gl collate_gu collate_ha collate_haw collate_he collate_he_il collate_hi collate_hr collate_hsb collate_hu
  collate_hy collate_id collate_id_id collate_ig collate_is collate_it collate_ja collate_ka collate_kk collate_kl
  collate_km collate_kn collate_ko collate_kok collate_ku collate_ky collate_lb collate_lij collate_lkt collate_ln
  collate_lo collate_lt collate_lv collate_mk collate_ml collate_mn collate_mr collate_ms collate_mt collate_my
  collate_nb collate_nb_no collate_ne collate_nl collate_nn collate_no collate_noaccent collate_nso collate_om
  collate_or collate_pa collate_pa_in collate_pl collate_ps collate_pt collate_ro collate_ru collate_sa collate_se
  collate_sgs collate_si collate_sk collate_sl collate_smn collate_sq collate_sr collate_sr_ba collate_sr_me
  collate_sr_rs collate_ssy collate_st collate_sv collate_sw collate_ta collate_te collate_th collate_tk collate_tn
  collate_to collate_tr collate_ug collate_uk collate_ur collate_uz collate_vi collate_vo collate_wae collate_wo
  collate_xh collate_yi collate_yo collate_zh collate_zh_cn collate_zh_hk collate_zh_mo collate_zh_sg collate_zh_tw
  collate_zu columns combine combine_aggr concat concat_ws constant_or_null contains corr cos cosh cot count
  count_if count_star countif covar_pop covar_samp create_external_resource create_sort_key cume_dist
  current_catalog current_connection_id current_database current_date current_localtime current_localtimestamp
  current_query current_query_id current_role current_schema current_schemas current_setting current_transaction_id
  current_user currval damerau_levenshtein date_add date_diff date_part date_sub date_trunc datediff datepart
  datesub datetrunc day dayname dayofmonth dayofweek dayofyear days_in_month decade decimal_average decimal_division
  decode degrees dense_rank deregister_external_resource destroy_external_resource disable_logging disable_profiling
  divide editdist3 element_at enable_logging enable_profiling encode ends_with entropy enum_code enum_first
  enum_last enum_range enum_range_boundary epoch epoch_ms epoch_ns epoch_us equi_width_bins era error even
  exp extract factorial favg fdiv fill filter finalize first first_value flatten floor fmod force_checkpoint format
  format_bytes format_pg_type format_type formatreadabledecimalsize formatreadablesize from_base64 from_binary
  from_hex from_json from_json_strict fsum gamma gcd gen_random_uuid generate_series generate_subscripts geomean
  geometric_mean get_bit get_block_size get_current_time get_current_timestamp get_type getvariable glob grade_up
  greatest greatest_common_divisor group_concat grouping hamming hash hex histogram histogram_exact histogram_values
  hive_partition_component hour if ifnull ilike_escape in_search_path index_key inet_client_addr inet_client_port
  inet_server_addr inet_server_port instr invoke is_histogram_other_bin isfinite isinf isnan isodow isoyear jaccard
  jaro_similarity jaro_winkler_similarity json json_array json_array_length json_contains json_copy_strftime_if_date
  json_copy_strftime_if_timestamp json_deep_merge json_deserialize_sql json_each json_execute_serialized_sql
  json_exists json_extract json_extract_path json_extract_path_text json_extract_string json_group_array
  json_group_object json_group_structure json_insert json_keys json_merge_patch json_merge_patch_diff json_normalize
  json_object json_pretty json_quote json_remove json_replace json_serialize_plan json_serialize_sql json_set
  json_strip_nulls json_structure json_transform json_transform_strict json_tree json_type json_valid json_value
  julian kahan_sum kurtosis kurtosis_pop lag last last_day last_value lcase lcm lead least least_common_multiple
  left left_grapheme len length length_grapheme levenshtein lgamma like_escape list list_aggr list_aggregate
  list_any_value list_append list_apply list_approx_count_distinct list_avg list_bit_and list_bit_or list_bit_xor
  list_bool_and list_bool_or list_cat list_concat list_contains list_cosine_distance list_cosine_similarity
  list_count list_distance list_distinct list_dot_product list_element list_entropy list_extract list_filter
  list_first list_grade_up list_has list_has_all list_has_any list_histogram list_indexof list_inner_product
  list_intersect list_kurtosis list_kurtosis_pop list_last list_mad list_max list_median list_min list_mode
  list_negative_dot_product list_negative_inner_product list_pack list_position list_prepend list_product
  list_reduce list_resize list_reverse list_reverse_sort list_select list_sem list_skewness list_slice list_sort
  list_stddev_pop list_stddev_samp list_string_agg list_sum list_transform list_unique list_value list_var_pop
  list_var_samp list_where list_zip listagg ln log log10 log2 lower lpad ltrim lttb mad make_date make_time
  make_timestamp make_timestamp_ms make_timestamp_ns make_timestamptz make_type map map_concat map_contains
  map_contains_entry map_contains_value map_entries map_extract map_extract_value map_from_entries map_keys
  map_to_pg_oid map_type_id_to_pg_oid map_values max max_by md5 md5_number md5_number_lower md5_number_upper mean
  median microsecond millennium millisecond min min_by minute mismatches mod mode month monthname multiply
  nanosecond nextafter nextval nfc_normalize normalized_interval not_ilike_escape not_like_escape now nth_value
  ntile nullif obj_description octet_length ord overlay pandas_scan parquet_bloom_probe parquet_file_metadata
  parquet_full_metadata parquet_kv_metadata parquet_metadata parquet_page_index parquet_scan parquet_schema
  parse_dirname parse_dirpath parse_duckdb_log_message parse_filename parse_formatted_bytes parse_path path_join
  percent_rank pi position pow power prefix printf product quantile quantile_cont quantile_disc quarter query
  query_table radians random range rank rank_dense read_blob read_csv read_csv_auto read_duckdb read_json
  read_json_auto read_json_objects read_json_objects_auto read_ndjson read_ndjson_auto read_ndjson_objects
  read_parquet read_single_csv_file read_single_json_file read_single_parquet_file read_text reduce regexp_escape
  regexp_extract regexp_extract_all regexp_full_match regexp_matches regexp_replace regexp_split_to_array
  regexp_split_to_table register_external_resource register_external_resource_type regr_avgx regr_avgy regr_count
  regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy remap_struct remove_grammar_extension repeat
  repeat_row replace replace_type reservoir_quantile reverse right right_grapheme round round_even roundbankers row
  row_number row_to_json rpad rtrim second sem seq_scan session_user set_bit setseed setval sha1 sha256
  shobj_description sign signbit sin sinh skewness sleep_ms sniff_csv split split_part sqrt st_asbinary st_asgeojson
  st_astext st_aswkb st_aswkt st_crs st_geomfromgeojson st_geomfromwkb st_intersects_extent st_setcrs starts_with
  stats stddev stddev_pop stddev_samp str_split str_split_regex strftime string_agg string_split string_split_regex
  string_to_array strip_accents strlen strpos strptime struct_concat struct_contains struct_extract
  struct_extract_at struct_has struct_indexof struct_insert struct_keys struct_pack struct_position struct_update
  struct_values substr substring substring_grapheme subtract suffix sum sum_no_overflow sumkahan summary switch tan
  tanh time_bucket timetz_byte_comparable timezone timezone_hour timezone_minute to_aggregate_state to_base
  to_base64 to_binary to_centuries to_days to_decades to_hex to_hours to_json to_microseconds to_millennia
  to_milliseconds to_minutes to_months to_quarters to_seconds to_timestamp to_weeks to_years today
  transaction_timestamp translate trim trunc truncate_duckdb_logs try try_cast try_strptime txid_current typeof
  ucase unbin unhex unicode union_extract union_tag union_value unnest unpivot_list upper url_decode url_encode user
  uuid uuid_extract_timestamp uuid_extract_version uuidv4 uuidv7 var_pop var_samp variance variant_array_length
  variant_bytes_to_variant variant_comparator variant_contains variant_exists variant_extract variant_extract_string
  variant_group_array variant_group_object variant_keys variant_normalize variant_to_parquet_variant variant_type
  variant_typeof vector_type version vertex_extract wavg week weekday weekofyear weighted_avg which_secret write_log
  xor year yearweek
