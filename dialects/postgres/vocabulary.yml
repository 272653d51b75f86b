# See ../duckdb/vocabulary.yml for what each key means.

traits: >
  substring_clipped unbounded_decimal backslash_escapes_like word_boundary_is_y integer_division
  no_group_by_all subqueries_need_aliases cutting_cast fields_are_decimals folds_to_lower
  lists_columns_as_it_runs

untranslatable: division_of_an_uncast_sum

portable: >
  array arrayagg arrayappend arraysize ascii chr datefromparts explode explodinggenerateseries gcd initcap lcm nextval
  percentilecont percentiledisc regexpilike strtodate strtotime translate trunc unixtotime unnest

idioms:
  sqlassay_row_hash: >
    (SELECT md5(coalesce(string_agg(key || ':' || CAST(value AS text), ',' ORDER BY key COLLATE "C"), ''))
    FROM jsonb_each(to_jsonb(_arg1)) AS entries WHERE key ~ '^.?[^_]' AND jsonb_typeof(value) != 'null')
  sqlassay_text: quote_nullable(_arg1)
  # A locale would put 'b' between 'A' and 'Z'. A type that has no collation, such as an enum, ignores this one.
  ordered_word: (_this COLLATE "C")
  # By way of text, since a boolean has no cast to numeric.
  truncating_cast: >
    CAST(CASE CAST(_this AS text) WHEN 'true' THEN 1 WHEN 'false' THEN 0
    ELSE trunc(CAST(CAST(_this AS text) AS numeric)) END AS _to)
  truncating_try_cast: null
  try_cast: null
  round: round(CAST(_this AS numeric)<, _decimals>)
  substring_from_end: substring(_this FROM CASE WHEN 0 > _start THEN length(_this) + 1 ELSE 0 END + _start< FOR _length>)
  substring_from_end_or_zero: >
    substring(_this FROM CASE sign(_start) WHEN -1 THEN length(_this) + 1 WHEN 0 THEN 1 ELSE 0 END + _start< FOR _length>)
  whole_seconds: CAST(floor(extract(second FROM _expression)) AS integer)
  second: CAST(floor(extract(second FROM _this)) AS integer)
  minute: CAST(extract(minute FROM _this) AS integer)
  hour: CAST(extract(hour FROM _this) AS integer)
  dayofmonth: CAST(extract(day FROM _this) AS integer)
  dayofyear: CAST(extract(doy FROM _this) AS integer)
  weekofyear: CAST(extract(week FROM _this) AS integer)
  quarter: CAST(extract(quarter FROM _this) AS integer)
  spark.weekday: CAST(extract(isodow FROM _arg1) - 1 AS integer)
  addmonths: CAST(CAST(_this AS date) + _expression * interval '1 month' AS date)
  dates_between: (CAST(_this AS date) - CAST(_expression AS date))
  interval_between_dates: ((_this - _expression) * INTERVAL '1 day')
  whole_units_between: >
    CAST(trunc(extract(epoch FROM CAST(_this AS timestamp) - CAST(_expression AS timestamp)) / _seconds) AS bigint)
  whole_months_between: null
  whole_calendar_units_between: null
  letters_in_a_time_format: null
  regexpfullmatch: (_this ~ ('^(?:' || _expression || ')$'))
  contains: (position(_expression IN _this) != 0)
  endswith: (right(_this, length(_expression)) = _expression)
  concat_ws_of_an_array: null
  array_series: ARRAY(SELECT generate_series(_start, _end, _step))
  array_series_either_way: >
    CASE WHEN _start IS NOT NULL AND _end IS NOT NULL
    THEN ARRAY(SELECT generate_series(_start, _end, CASE WHEN _start > _end THEN -1 ELSE 1 END)) END
  negative_subscript: null
  subscript_from_zero: (_this)[_position]
  computed_subscript: null
  subscript_of_either_sign: null
  isnull: (_arg1 IS NULL)
  isnotnull: (_arg1 IS NOT NULL)
  pmod: (_arg1 % _arg2 + CASE WHEN 0 > _arg1 % _arg2 AND _arg2 > 0 THEN _arg2 ELSE 0 END)
  count_without_argument: count(*)
  continuous_percentile: percentile_cont(_quantile) WITHIN GROUP (ORDER BY _this)
  first: null
  last: null
  star_with_changes: null
  order_by_all: null
  union_by_name: null
  truncated_quotient: div(_this, _expression)
  whole_division: (_this / _expression)
  tsordsadd: (CAST(_this AS date) + CAST(_expression AS integer))
  seconds_since_1970: CAST(floor(extract(epoch FROM CAST(_this AS timestamptz))) AS bigint)
  sha2_of_256_bits: encode(sha256(convert_to(_this, 'UTF8')), 'hex')
  sha2: null
  lateral_view: null
  struct: null
  varmap: null
  jsonextractscalar: null
  spark.attimezone: timezone(_zone, timezone('UTC', CAST(_this AS timestamp)))
  spark.fromtimezone: timezone('UTC', timezone(_zone, CAST(_this AS timestamp)))
  spark.arrayagg: array_remove(coalesce(array_agg(_this), '{}'), NULL)
  spark.arrayuniqueagg: array_remove(coalesce(array_agg(DISTINCT _this), '{}'), NULL)
  # Spark reads a text as a time wherever it wants one.
  shifted_time: CAST(_this AS TIMESTAMPTZ)
  time_with_fields: CAST(_this AS TIMESTAMP)
  spark.format_number: >
    (CASE WHEN 0 > _arg1 THEN '-' ELSE '' END || regexp_replace(_arg2 || CAST(CASE WHEN abs(_arg1) > 1e15
    THEN CAST(abs(_arg1) AS BIGINT) ELSE CAST(CAST(abs(_arg1) AS FLOAT8) AS BIGINT) END AS TEXT),
    '^0*([1-9][0-9]{' || length(_arg2) || ',}|[0-9]{' || length(_arg2) || '})$', '\1'))
  spark.arraytostring: array_to_string(_this, _expression<, _null>)
  spark.arraycontains: (_expression = ANY(_this))

reserved_words: >
  all analyse analyze and any array as asc asymmetric authorization binary both case cast check collate collation
  column concurrently constraint create cross current_catalog current_date current_role current_schema current_time
  current_timestamp current_user default deferrable desc distinct do else end except false fetch for foreign freeze
  from full grant group having ilike in initially inner intersect into is isnull join lateral leading left like
  limit localtime localtimestamp natural not notnull null offset on only or order outer overlaps placing primary
  references returning right select session_user similar some symmetric table tablesample then to trailing true
  union unique user using variadic verbose when where window with

functions: >
  abbrev abs acos acosd acosh age amvalidate area array_agg array_append array_dims array_fill array_length
  array_lower array_ndims array_position array_positions array_prepend array_remove array_replace array_to_json
  array_to_string array_to_tsvector array_upper ascii asin asind asinh atan atan2 atan2d atand atanh avg bit bit_and
  bit_count bit_length bit_or bit_xor bool bool_and bool_or bound_box box bpchar broadcast btequalimage btrim
  btvarstrequalimage cardinality cash_words cast cbrt ceil ceiling center char char_length character_length chr cidr
  circle clock_timestamp coalesce col_description concat concat_ws convert convert_from convert_to corr cos cosd
  cosh cot cotd count covar_pop covar_samp cume_dist current_database current_query current_schema current_schemas
  current_setting current_user currtid2 currval date date_bin date_part date_trunc datemultirange daterange
  daterange_canonical daterange_subdiff decode degrees dense_rank dexp diagonal diameter div dround dtrunc encode
  enum_first enum_last enum_range every exp extract factorial family first_value floor fmgr_c_validator
  fmgr_internal_validator fmgr_sql_validator format format_type gcd gen_random_uuid generate_series
  generate_subscripts get_bit get_byte get_current_ts_config getdatabaseencoding greatest grouping height host
  hostmask inet_client_addr inet_client_port inet_merge inet_same_family inet_server_addr inet_server_port initcap
  interval is_normalized isclosed isempty isfinite ishorizontal isopen isparallel isperp isvertical json_agg
  json_array_elements json_array_elements_text json_array_length json_build_array json_build_object json_each
  json_each_text json_extract_path json_extract_path_text json_object json_object_agg json_object_keys
  json_populate_record json_populate_recordset json_strip_nulls json_to_record json_to_recordset json_to_tsvector
  json_typeof jsonb_agg jsonb_array_elements jsonb_array_elements_text jsonb_array_length jsonb_build_array
  jsonb_build_object jsonb_each jsonb_each_text jsonb_extract_path jsonb_extract_path_text jsonb_insert jsonb_object
  jsonb_object_agg jsonb_object_keys jsonb_path_exists jsonb_path_exists_tz jsonb_path_match jsonb_path_match_tz
  jsonb_path_query jsonb_path_query_array jsonb_path_query_array_tz jsonb_path_query_first jsonb_path_query_first_tz
  jsonb_path_query_tz jsonb_populate_record jsonb_populate_recordset jsonb_pretty jsonb_set jsonb_set_lax
  jsonb_strip_nulls jsonb_to_record jsonb_to_recordset jsonb_to_tsvector jsonb_typeof justify_days justify_hours
  justify_interval lag last_value lastval lcm lead least left length like like_escape line ln log log10 loread lower
  lower_inc lower_inf lowrite lpad lseg ltrim macaddr macaddr8 macaddr8_set7bit make_date make_interval make_time
  make_timestamp make_timestamptz masklen max md5 min min_scale mod mode money multirange
  multirange_intersect_agg_transfn mxid_age name nameconcatoid netmask network nextval normalize notlike now npoints
  nth_value ntile nullif num_nonnulls num_nulls numeric numeric_div_trunc numeric_exp numeric_inc numeric_ln
  numeric_log numeric_sqrt nummultirange numnode numrange numrange_subdiff obj_description octet_length oid
  oidvectortypes overlaps overlay parse_ident path pclose percent_rank percentile_cont percentile_disc pg_typeof
  phraseto_tsquery pi plainto_tsquery plpgsql_call_handler plpgsql_validator point polygon popen position
  postgresql_fdw_validator pow power querytree quote_ident quote_literal quote_nullable radians radius random
  range_agg range_intersect_agg range_intersect_agg_transfn range_merge rank regexp_count regexp_instr regexp_like
  regexp_match regexp_matches regexp_replace regexp_split_to_array regexp_split_to_table regexp_substr regr_avgx
  regr_avgy regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy repeat replace reverse right
  round row_number row_security_active row_to_json rpad rtrim scale session_user set_bit set_byte set_config
  set_masklen setseed setval setweight sha224 sha256 sha384 sha512 shobj_description sign similar_escape
  similar_to_escape sin sind sinh slope spg_poly_quad_compress split_part sqrt starts_with statement_timestamp
  stddev stddev_pop stddev_samp string_agg string_to_array string_to_table strip strpos substr substring sum tan
  tand tanh text textlen time timeofday timestamp timestamptz timetz timezone to_ascii to_char to_date to_hex
  to_json to_jsonb to_number to_timestamp to_tsquery to_tsvector transaction_timestamp translate trim trim_array
  trim_scale trunc tsmultirange tsquery_phrase tsrange tsrange_subdiff tstzmultirange tstzrange tstzrange_subdiff
  tsvector_to_array unistr unnest upper upper_inc upper_inf var_pop var_samp varbit varchar variance version
  websearch_to_tsquery width width_bucket xid xpath xpath_exists
