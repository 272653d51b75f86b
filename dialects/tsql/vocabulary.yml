# See ../duckdb/vocabulary.yml for what each key means. compiler/translate/transact.py lists the syntax that is translated
# into this dialect, and refuses the rest.

traits: >
  transact_sql substring_clipped truncating_cast cutting_cast integer_division whole_seconds no_group_by_all
  subqueries_need_aliases pads_compared_text

idioms:
  sqlassay_exact: hashbytes('SHA2_256', CONVERT(nvarchar(max), _arg1, 126))
  sqlassay_md5: lower(CONVERT(char(32), hashbytes('MD5', _arg1), 2))
  # The style keeps 16 digits of a float, and all of a time.
  sqlassay_text: coalesce(N'"' + replace(CONVERT(nvarchar(max), _arg1, 126), N'"', N'""') + N'"', N'NULL')
  # compiler/translate/exactness/forms.py explains these. A number or a time outranks text, and so keeps its type.
  exactly.text: coalesce(_arg1, CAST(NULL AS nvarchar(1)) COLLATE Latin1_General_100_BIN2)
  # ISNULL gives its second value the type of its first, and so pads that of a char(n) again.
  exactly.trimmed_size: datalength(isnull(nullif(_arg1, _arg1), rtrim(_arg1)))
  exactly.size: datalength(_arg1)
  exactly.no_spaces: >-
    CASE WHEN CONVERT(nvarchar(max), _arg1) LIKE N'% '
    THEN CAST(N'trim this text: its last space may be padding' + left(CONVERT(nvarchar(max), _arg1), 0) AS int) ELSE 0 END
  exactly.no_text_in_a_recursive_union: null
  # The sentinel makes trailing spaces count, and the collation a surrogate pair count once.
  length: (len((CONVERT(nvarchar(max), _this) + N'|') COLLATE Latin1_General_100_CI_AS_SC) - 1)
  now: sysutcdatetime()
  currenttimestamp: sysutcdatetime()
  currentdate: CAST(sysutcdatetime() AS date)
  hour: datepart(hour, _this)
  minute: datepart(minute, _this)
  second: datepart(second, _this)
  quarter: datepart(quarter, _this)
  dayofmonth: datepart(day, _this)
  whole_seconds: datepart(second, _expression)
  fractional_seconds: (datepart(second, _expression) + datepart(microsecond, _expression) / 1e6)
  dates_between: datediff(day, CAST(_expression AS date), CAST(_this AS date))
  whole_units_between: (datediff_big(microsecond, CAST(_expression AS datetime2), CAST(_this AS datetime2)) / 1000000 / _seconds)
  count_without_argument: count_big(*)
  isnull: (_arg1 IS NULL)
  isnotnull: (_arg1 IS NOT NULL)
  pmod: (_arg1 % _arg2 + CASE WHEN 0 > _arg1 % _arg2 AND _arg2 > 0 THEN _arg2 ELSE 0 END)
  # TRY_CAST reads '' as 0, or as the year 1900.
  try_cast: null
  truncating_try_cast: null
  unbounded_decimal: null
  cutting_cast: null
  substring_from_end: null
  substring_from_end_or_zero: null
  whole_months_between: null
  whole_calendar_units_between: null
  concat_ws_of_an_array: null
  star_with_changes: null
  order_by_all: null
  union_by_name: null

reserved_words: >
  add all alter and any as asc authorization backup begin between break browse bulk by cascade case check checkpoint
  close clustered coalesce collate column commit compute constraint contains containstable continue convert create
  cross current current_date current_time current_timestamp current_user cursor database dbcc deallocate declare
  default delete deny desc disk distinct distributed double drop dump else end errlvl escape except exec execute
  exists exit external fetch file fillfactor for foreign freetext freetexttable from full function goto grant group
  having holdlock identity identity_insert identitycol if in index inner insert intersect into is join key kill left
  like lineno load merge national nocheck nonclustered not null nullif of off offsets on open opendatasource
  openquery openrowset openxml option or order outer over percent pivot plan precision primary print proc procedure
  public raiserror read readtext reconfigure references replication restore restrict return revert revoke right
  rollback rowcount rowguidcol rule save schema securityaudit select semantickeyphrasetable
  semanticsimilaritydetailstable semanticsimilaritytable session_user set setuser shutdown some statistics
  system_user table tablesample textsize then to top tran transaction trigger truncate try_convert tsequal union
  unique unpivot update updatetext use user values varying view waitfor when where while with within writetext

# Those of SQL Server 2017 that work on a query's values.
functions: >
  abs acos ascii asin atan atn2 avg binary_checksum cast ceiling char charindex checksum checksum_agg choose coalesce
  compress concat concat_ws convert cos cot count count_big cume_dist datalength dateadd datediff datediff_big
  datefromparts datename datepart datetime2fromparts datetimefromparts datetimeoffsetfromparts day db_name decompress
  degrees dense_rank difference eomonth exp first_value floor format formatmessage getdate getutcdate grouping
  grouping_id hashbytes iif isdate isjson isnull isnumeric json_modify json_query json_value lag last_value lead left
  len log log10 lower ltrim max min month nchar newid ntile nullif openjson parse parsename patindex percent_rank
  percentile_cont percentile_disc pi power quotename radians rand rank replace replicate reverse right round
  row_number rtrim schema_name sign sin smalldatetimefromparts soundex space sqrt square stdev stdevp str string_agg
  string_escape string_split stuff substring sum suser_sname switchoffset sysdatetime sysdatetimeoffset
  sysutcdatetime tan timefromparts todatetimeoffset translate trim try_cast try_convert try_parse unicode upper var
  varp year
