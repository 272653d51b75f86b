# See ../duckdb/vocabulary.yml for what each key means.

traits: >
  integer_division substring_from_end truncating_cast like_ignores_case no_group_by_all
  having_needs_aggregate values_have_numbered_columns

# Where SQLite would make a value up, these raise: json_extract() quotes a bad path in its error.
idioms:
  # It has no digest, so the text stands for itself.
  sqlassay_md5: _arg1
  sqlassay_text: quote(_arg1)
  glob: (_this GLOB _expression)
  cast_of_null: "NULL"
  cast_to_integer: >
    CASE WHEN typeof(_this) = 'integer' THEN _this
    WHEN _this IS NULL OR CAST(9e999 AS REAL) >= CAST(_this AS TEXT)
    THEN coalesce(CASE WHEN typeof(_this + 0) = 'integer' THEN _this + 0 END, CAST(round(_this) AS INTEGER))
    ELSE json_extract('{}', 'sqlassay: ' || 'not a number') END
  truncating_cast: &truncated >
    CASE WHEN _this IS NULL OR CAST(9e999 AS REAL) >= CAST(_this AS TEXT) THEN CAST(_this + 0 AS INTEGER)
    ELSE json_extract('{}', 'sqlassay: ' || 'not a number') END
  cast_of_a_whole_number: *truncated
  cast_to_float: &float >
    CASE WHEN _this IS NULL OR CAST(9e999 AS REAL) >= CAST(_this AS TEXT) THEN CAST(_this AS REAL)
    ELSE json_extract('{}', 'sqlassay: ' || 'not a number') END
  unbounded_decimal: *float
  cast_to_scale: >
    CASE WHEN _this IS NULL OR CAST(9e999 AS REAL) >= CAST(_this AS TEXT) THEN round(_this, _scale)
    ELSE json_extract('{}', 'sqlassay: ' || 'not a number') END
  try_cast_to_integer: >
    CASE WHEN CAST(9.2e18 AS REAL) >= CAST(_this AS TEXT) AND _this + 0 >= -9.2e18
    THEN coalesce(CASE WHEN typeof(_this + 0) = 'integer' THEN _this + 0 END, CAST(round(_this) AS INTEGER)) END
  truncating_try_cast: &try_truncated >
    CASE WHEN CAST(9.2e18 AS REAL) >= CAST(_this AS TEXT) AND _this + 0 >= -9.2e18
    AND 'integer' IN (typeof(_this + 0), replace(typeof(_this), 'real', 'integer')) THEN CAST(_this + 0 AS INTEGER) END
  try_cast_of_a_whole_number: *try_truncated
  try_cast_to_text: CAST(_this AS TEXT)
  try_cast_to_float: CASE WHEN CAST(9e999 AS REAL) >= CAST(_this AS TEXT) THEN CAST(_this AS REAL) END
  cast_to_boolean: >
    CASE WHEN typeof(_this) != 'text' THEN _this != 0 WHEN lower(_this) IN ('true', 't', '1') THEN 1
    WHEN lower(_this) IN ('false', 'f', '0') THEN 0 ELSE json_extract('{}', 'sqlassay: ' || 'not a boolean') END
  # SQLite would read the text 'true' as the number 0.
  column_as_a_truth: >
    CASE WHEN typeof(_this) != 'text' THEN _this WHEN lower(_this) IN ('true', 't', 'yes', 'y', '1') THEN 1
    WHEN lower(_this) IN ('false', 'f', 'no', 'n', '0') THEN 0 ELSE json_extract('{}', 'sqlassay: ' || 'not a boolean') END
  cutting_cast: null
  cast_to_another_type: null
  try_cast: null
  rounding_to_tens: null
  bitwisexor: null
  divisor: >
    CASE WHEN _this = 0 THEN json_extract('{}', 'sqlassay: ' || 'division by zero') ELSE _this END
  remainder: (_this - _expression * CAST(_this / _expression AS INTEGER))
  pmod: >
    (_arg1 - _arg2 * CAST(_arg1 / _arg2 AS INTEGER)
    + CASE WHEN _arg2 * CAST(_arg1 / _arg2 AS INTEGER) > _arg1 AND _arg2 > 0 THEN _arg2 ELSE 0 END)
  whole_division: (_this / _expression)
  truncated_quotient: CAST(_this / _expression AS INTEGER)

  # A date is a text, which arithmetic would read as its year.
  checked_addend: >
    CASE WHEN _this GLOB '????-??-??*' THEN json_extract('{}', 'sqlassay: ' || 'cast a date to calculate with it')
    ELSE _this END
  arithmetic_on_a_time: null
  interval_as_a_value: null
  interval_between_dates: null
  day_as_date: _this
  day_as_timestamp: (_this || ' 00:00:00')
  cast_to_date: &date >
    CASE WHEN date(julianday(substr(_this, 1, 10))) IS substr(_this, 1, 10) THEN substr(_this, 1, 10)
    ELSE json_extract('{}', 'sqlassay: ' || 'not an ISO time') END
  date: *date
  tsordstodate: *date
  cast_to_timestamp: &timestamp >
    CASE WHEN _this IS NULL OR _this GLOB '????-??-??*' AND julianday(_this) IS NOT NULL
    THEN datetime(_this) || CASE WHEN substr(_this, 20, 1) = '.'
    THEN rtrim(substr(_this, 20, length(_this) - 19 - length(ltrim(substr(_this, 21), '0123456789'))), '.0') ELSE '' END
    ELSE json_extract('{}', 'sqlassay: ' || 'not an ISO time') END
  compared_time: julianday(_this)
  compared_with_a_time: >
    coalesce(CASE WHEN typeof(_this) = 'text' THEN julianday(_this) END,
    CASE WHEN _this IS NOT NULL THEN json_extract('{}', 'sqlassay: ' || 'not an ISO time') END)
  # One spelling for each time, and any other text as it is.
  compared_with_a_written_time: >
    CASE WHEN _this GLOB '????-??-??*' AND julianday(_this) IS NOT NULL
    THEN datetime(_this) || CASE WHEN substr(_this, 20, 1) = '.'
    THEN rtrim(substr(_this, 20, length(_this) - 19 - length(ltrim(substr(_this, 21), '0123456789'))), '.0') ELSE '' END
    ELSE _this END
  seconds_later: (datetime(_this, _amount || ' seconds') || rtrim(substr(strftime('%f', _this), 3), '.0'))
  days_later: date(_this, _amount || ' days')
  # SQLite would let January 31 run over into March.
  months_later: >
    (min(date(_this, _amount || ' months'), date(_this, 'start of month', (_amount + 1) || ' months', '-1 day'))
    || ' ' || time(_this) || rtrim(substr(strftime('%f', _this), 3), '.0'))
  addmonths: >
    min(date(_this, _expression || ' months'), date(_this, 'start of month', (_expression + 1) || ' months', '-1 day'))
  tsordsadd: date(_this, _expression || ' days')
  dates_between: &days CAST(julianday(date(_this)) - julianday(date(_expression)) AS INTEGER)
  whole_units_between: CAST(round((julianday(_this) - julianday(_expression)) * 86400, 3) / _seconds AS INTEGER)
  whole_months_between: null
  whole_calendar_units_between: null
  datediff: null
  years_crossed: (strftime('%Y', _this) - strftime('%Y', _expression))
  months_crossed: >
    ((strftime('%Y', _this) - strftime('%Y', _expression)) * 12 + strftime('%m', _this) - strftime('%m', _expression))
  days_crossed: *days
  hours_crossed: ((unixepoch(strftime('%Y-%m-%d %H:00', _this)) - unixepoch(strftime('%Y-%m-%d %H:00', _expression))) / 3600)
  minutes_crossed: ((unixepoch(strftime('%Y-%m-%d %H:%M', _this)) - unixepoch(strftime('%Y-%m-%d %H:%M', _expression))) / 60)
  seconds_crossed: (unixepoch(_this) - unixepoch(_expression))
  start_of_the_year: datetime(_this, 'start of year')
  start_of_the_month: datetime(_this, 'start of month')
  start_of_the_week: datetime(_this, 'start of day', '-6 days', 'weekday 1')
  start_of_the_day: datetime(_this, 'start of day')
  start_of_the_hour: strftime('%Y-%m-%d %H:00:00', _this)
  start_of_the_minute: strftime('%Y-%m-%d %H:%M:00', _this)
  whole_seconds: CAST(strftime('%S', _expression) AS INTEGER)
  fractional_seconds: CAST(strftime('%f', _expression) AS REAL)
  year: CAST(strftime('%Y', _this) AS INTEGER)
  quarter: ((strftime('%m', _this) + 2) / 3)
  month: CAST(strftime('%m', _this) AS INTEGER)
  day: CAST(strftime('%d', _this) AS INTEGER)
  dayofmonth: CAST(strftime('%d', _this) AS INTEGER)
  dayofyear: CAST(strftime('%j', _this) AS INTEGER)
  hour: CAST(strftime('%H', _this) AS INTEGER)
  minute: CAST(strftime('%M', _this) AS INTEGER)
  second: CAST(strftime('%S', _this) AS INTEGER)
  spark.weekday: ((strftime('%w', _arg1) + 6) % 7)
  dayofweekiso: ((strftime('%w', _this) + 6) % 7 + 1)
  weekofyear: null
  other_field_of_a_time: null
  datetrunc: null
  timestamptrunc: null
  uncommon_time_format: null
  date_with_a_format_or_zone: null
  at_time_zone: null
  timestrtotime: *timestamp
  now: CURRENT_TIMESTAMP

  # SQLite knows the letter cases of ASCII alone, and its LIKE ignores them.
  lower: >
    CASE WHEN _this GLOB ('*[' || char(181, 192, 45, 1423, 4256, 45, 8191, 8486, 45, 8580, 9398, 45, 11565, 42560, 45, 43967, 64256, 45, 65370, 66560, 45, 125251) || ']*')
    THEN json_extract('{}', 'sqlassay: ' || 'lower() knows only ASCII letters') ELSE lower(_this) END
  upper: >
    CASE WHEN _this GLOB ('*[' || char(181, 192, 45, 1423, 4256, 45, 8191, 8486, 45, 8580, 9398, 45, 11565, 42560, 45, 43967, 64256, 45, 65370, 66560, 45, 125251) || ']*')
    THEN json_extract('{}', 'sqlassay: ' || 'upper() knows only ASCII letters') ELSE upper(_this) END
  like_as_glob: (_this GLOB _glob)
  not_like_as_glob: (NOT _this GLOB _glob)
  like_a_computed_pattern: >
    (_this GLOB replace(replace(replace(replace(replace(_expression,
    '[', '[[]'), '*', '[*]'), '?', '[?]'), '%', '*'), char(95), '?'))
  not_like_a_computed_pattern: >
    (NOT _this GLOB replace(replace(replace(replace(replace(_expression,
    '[', '[[]'), '*', '[*]'), '?', '[?]'), '%', '*'), char(95), '?'))
  like_with_a_computed_escape: null
  ilike_beyond_ascii: null
  concatenation: _all
  concat_of_known: _all
  separated_concatenation: substr(_all, length(_separator) + 1)
  concatenation_of_a_sum: (_this || _expression)
  concatws: null
  substring_from_end_or_zero: substr(_this, CASE _start WHEN 0 THEN 1 ELSE _start END<, max(sign(_length), 0) * _length>)
  substring_clipped: substr(_this, max(_start, 1)<, max(min(_start, 1) - 1, -_length) + _length>)
  contains: (instr(_this, _expression) != 0)
  startswith: (instr(_this, _expression) = 1)
  endswith: (substr(_this, -length(_expression), length(_expression)) = _expression)
  left: >
    substr(_this, 1, CASE WHEN 0 > _expression THEN json_extract('{}', 'sqlassay: ' || 'a negative length') ELSE _expression END)
  right: >
    substr(_this, -_expression, CASE WHEN 0 > _expression THEN json_extract('{}', 'sqlassay: ' || 'a negative length') ELSE _expression END)
  isnull: (_arg1 IS NULL)
  isnotnull: (_arg1 IS NOT NULL)
  countif: count(CASE WHEN _this THEN 1 END)
  count_without_argument: count(*)
  regexplike: null
  regexpilike: null
  jsonextractscalar: null
  first: null
  last: null
  format: null
  array: null
  struct: null
  unnest: null
  explode: null
  generateseries: null
  explodinggenerateseries: null
  subscript: null
  comparison_with_any: null
  comparison_with_all: null
  ordered_aggregate: null
  asof_or_positional_join: null
  lateral: null
  rollup: null
  cube: null
  groupingsets: null
  star_with_changes: null
  order_by_all: null
  union_by_name: null
  # A column of text would be compared with the number's text.
  compared_number: CAST(_this AS NUMERIC)
  common_logarithm: log10(_this)
  log: null
  chr: null
  rand: null
  uuid: null
  anyvalue: null
  safedivide: null

reserved_words: >
  add all alter and as autoincrement between case check collate commit constraint create default deferrable delete
  distinct drop else escape except exists foreign from group having in index insert intersect into is isnull join
  limit not nothing notnull null on or order primary raise references returning select set table then to transaction
  union unique update using values when where

# Those of SQLite 3.39 with its math functions.
functions: >
  abs acos acosh asin asinh atan atan2 atanh avg cast ceil ceiling changes char coalesce cos cosh count cume_dist
  current_date current_time current_timestamp date datetime degrees dense_rank exp first_value floor format glob
  group_concat hex ifnull iif instr json json_array json_array_length json_each json_extract json_group_array
  json_group_object json_insert json_object json_patch json_quote json_remove json_replace json_set json_tree
  json_type json_valid julianday lag last_insert_rowid last_value lead length like likelihood likely ln log log10 log2
  lower ltrim max min mod nth_value ntile nullif percent_rank pi pow power printf quote radians random randomblob rank
  replace round row_number rtrim sign sin sinh sqlite_compileoption_get sqlite_compileoption_used sqlite_source_id
  sqlite_version sqrt strftime substr substring subtype sum tan tanh time total total_changes trim trunc typeof
  unicode unixepoch unlikely upper zeroblob
