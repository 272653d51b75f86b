-- run.sql for tsql, compiled by sqlassay. Edit the project, not this file.
-- Run it: sqlcmd -b -x -y 0 -S <server> -U <user> -d <database> -i run.sql
-- Reads: billing.accounts
--        billing.invoices
-- Writes: nothing

-- MACHINERY: settings, and procedures that end with the session. Results collect in @report, which outlasts a ROLLBACK.
SET IMPLICIT_TRANSACTIONS, NUMERIC_ROUNDABORT OFF; SET QUOTED_IDENTIFIER ON; SET ROWCOUNT 0; SET DATEFORMAT ymd;
SET XACT_ABORT, NOCOUNT, ANSI_NULLS, ANSI_NULL_DFLT_ON, ANSI_PADDING, ANSI_WARNINGS, ARITHABORT,
  CONCAT_NULL_YIELDS_NULL ON; SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
IF @@TRANCOUNT > 0 THROW 50000, N'sqlassay: run this outside any transaction, with autocommit on', 1;
IF unicode(N'é') <> 233 THROW 50000, N'sqlassay: read this file as UTF-8, as with -f 65001 for the ODBC sqlcmd', 1;
DECLARE @report nvarchar(max) = N'[{}]', @message nvarchar(max);
DROP PROCEDURE IF EXISTS #sqlassay_describe, #sqlassay_run, #sqlassay_screen;
DROP TABLE IF EXISTS #sqlassay_column, #sqlassay_report;
CREATE TABLE #sqlassay_column (type sysname, position int, name sysname,
  quoted AS CAST(quotename(name) AS nvarchar(max)),
  kind AS CASE WHEN type IN ('char', 'nchar') THEN 'char' WHEN type LIKE '%varchar' OR type LIKE '%text' THEN 'text'
    WHEN type IN ('tinyint', 'smallint', 'int', 'bigint') THEN 'integer' WHEN type = 'uniqueidentifier' THEN 'uuid'
    WHEN type IN ('decimal', 'numeric', 'money', 'smallmoney') THEN 'decimal' WHEN type LIKE '%binary' THEN 'binary'
    WHEN type = 'datetimeoffset' THEN 'offset' WHEN type LIKE '%date%' THEN 'date'
    WHEN type IN ('bit', 'real', 'float', 'time') THEN type ELSE 'other' END,
  style AS CASE WHEN type IN ('real', 'float') THEN 3 WHEN type LIKE '%money' THEN 2 WHEN type LIKE '%binary' THEN 1
    WHEN type IN ('datetimeoffset', 'sql_variant') THEN 126 ELSE iif(type = 'date' OR type LIKE '%time%', 121, 0) END);

-- Lists the columns of sqlassay_found in #sqlassay_column. @found is the WITH clause that defines it.
EXEC (N'CREATE PROCEDURE #sqlassay_describe @found nvarchar(max), @hints nvarchar(max) AS
  DELETE #sqlassay_column;
  SET @found += ''SELECT TOP (0) * INTO #sqlassay_shape FROM sqlassay_found'' + @hints + ''; INSERT #sqlassay_column
    SELECT type_name(CASE system_type_id WHEN 189 THEN 173 WHEN 240 THEN user_type_id ELSE system_type_id END),
    column_id, name FROM tempdb.sys.columns WHERE object_id = object_id(''''tempdb..#sqlassay_shape'''')'';
  EXEC sys.sp_executesql @found');

-- Runs a node. An error becomes its result.
EXEC (N'CREATE PROCEDURE #sqlassay_run @report nvarchar(max) OUT, @node nvarchar(max), @scope nvarchar(max) = NULL,
  @count nvarchar(max) = NULL, @probe nvarchar(max) = NULL, @ctes nvarchar(max) = NULL, @query nvarchar(max) = NULL,
  @summary nvarchar(max) = NULL, @grade nvarchar(max) = NULL, @one nvarchar(max) = NULL, @many nvarchar(max) = NULL,
  @message nvarchar(max) = NULL, @hints nvarchar(max) = '''', @shown varchar(6) = NULL, @status varchar(7) = NULL,
  @private bit = 0 AS
  DECLARE @failures bigint, @rows bigint, @sample nvarchar(max), @sql nvarchar(max), @types nvarchar(max),
    @found nvarchar(max), @with nvarchar(max) = concat(''WITH '', @ctes + nchar(10) + '', '', ''sqlassay_found ''),
    @began datetime2 = sysutcdatetime();
  IF EXISTS (SELECT 1 FROM openjson(@report) WITH (node nvarchar(max), status varchar(7)) AS r
    WHERE node = @node COLLATE Latin1_General_100_BIN2 AND status <> ''open'') RETURN 0;
  IF @status IS NULL BEGIN TRY
    EXEC sys.sp_executesql @count, N''@rows bigint OUT'', @rows OUT;
    IF @probe IS NOT NULL BEGIN  -- The query depends on the types of these columns.
      SET @found = @with + ''AS ('' + @probe + '') ''; EXEC #sqlassay_describe @found, @hints;
      SELECT @types = string_agg(concat(CAST(''DECLARE @kind_'' AS nvarchar(max)), name, '' varchar(7) = '',
        quotename(kind, char(39)), '', @style_'', name, '' int = '', style, '';''), '' '')
      FROM #sqlassay_column WHERE name NOT LIKE ''%[^a-z0-9_$]%'' COLLATE Latin1_General_100_BIN2 AND len(name) < 100;
    END;
    SET @found = concat(@types, @with) + ''AS ('' + @query + nchar(10) + '') '';
    SET @sql = @found + ''SELECT @failures = failures, @message = message, @status = '' + coalesce(@grade,
      ''iif(failures > 0, ''''fail'''', ''''pass'''')'') + '' FROM ('' + coalesce(@summary,
      ''SELECT count_big(*) AS failures, NULL AS message FROM sqlassay_found'') + '') AS judged'' + @hints;
    EXEC sys.sp_executesql @sql, N''@failures bigint OUT, @message nvarchar(max) OUT, @status varchar(7) OUT,
      @rows bigint'', @failures OUT, @message OUT, @status OUT, @rows;
    IF @failures > 0 AND @one IS NOT NULL SET @message = concat(@failures, '' '', iif(@failures = 1, @one, @many));
    IF @status <> ''pass'' AND @shown IS NOT NULL BEGIN
      EXEC #sqlassay_describe @found, @hints;
      SELECT @sql = @found + iif(@shown = ''values'', ''SELECT DISTINCT'', ''SELECT'') + '' TOP (5) *
        INTO #sqlassay_sample FROM (SELECT TOP (1000) '' + string_agg(CASE WHEN kind IN (''text'', ''char'', ''other'')
          THEN ''left(CONVERT(nvarchar(max), '' + quoted + '') COLLATE Latin1_General_100_CS_AS_SC, 1000)''
          WHEN kind = ''binary'' THEN ''substring('' + quoted + '', 1, 750)'' ELSE quoted END + '' AS '' + quoted,
            '', '') WITHIN GROUP (ORDER BY position) + '' FROM sqlassay_found) AS drawn'' + @hints
        + ''; SET @sample = (SELECT * FROM #sqlassay_sample FOR JSON AUTO, INCLUDE_NULL_VALUES)'' FROM #sqlassay_column;
      EXEC sys.sp_executesql @sql, N''@sample nvarchar(max) OUT'', @sample OUT;
    END;
  END TRY BEGIN CATCH  -- A verdict stands if only its sample errs, unless that ends a transaction.
    IF @status IS NULL OR @@TRANCOUNT > 0 SELECT @status = ''error'', @failures = NULL,
      @message = iif(@private = 1 AND error_number() <> 57000, concat(''error '', error_number()), error_message());
  END CATCH;
  SET @report = stuff(@report, 2, 0, (SELECT @node AS node, coalesce(@status, ''error'') AS status,
    @failures AS failures, @message AS message, @sample AS sample, coalesce(@scope, @node) AS scope, @rows AS rows,
  datediff_big(ms, @began, sysutcdatetime()) / 1e3 AS seconds FOR JSON PATH, WITHOUT_ARRAY_WRAPPER) + '','')');

-- The @nodes err if row-level security filters the table, or if fewer rows can be seen than it has.
EXEC (N'CREATE PROCEDURE #sqlassay_screen @report nvarchar(max) OUT, @target nvarchar(max), @nodes nvarchar(max) AS
  DECLARE @id int = object_id(@target), @sql nvarchar(max) = ''IF EXISTS (SELECT 1 FROM sys.security_predicates AS p
      JOIN sys.security_policies AS s ON s.object_id = p.object_id WHERE is_enabled = 1 AND predicate_type = 0
      AND (target_object_id = @id OR objectproperty(@id, ''''IsTable'''') = 0)) THROW 57000, ''''filtered'''', 1;
    IF has_perms_by_name(quotename(db_name()), ''''DATABASE'''', ''''VIEW DEFINITION'''') = 0
      IF (SELECT sum(rows) FROM sys.partitions WHERE object_id = @id AND index_id < 2)
        > (SELECT count_big(*) FROM '' + @target + '') THROW 57000, ''''filtered'''', 1'';
  BEGIN TRY IF @id IS NOT NULL EXEC sys.sp_executesql @sql, N''@id int'', @id; END TRY
  BEGIN CATCH SET @report = stuff(@report, 2, 0, (SELECT value AS node, ''error'' AS status, @target
    + iif(error_number() = 57000, '' may be filtered by row-level security'', '' cannot be read'') AS message
    FROM openjson(@nodes) FOR JSON PATH, WITHOUT_ARRAY_WRAPPER) + '',''); END CATCH');
EXEC #sqlassay_screen @report OUT, N'[billing].[invoices]',
  N'["check_billing_invoices_unique_id", "check_billing_invoices_references_account_id",
  "check_billing_invoices_range_total", "check_billing_invoices_paid_in_full",
  "check_billing_invoices_freshness_issued_at"]';
EXEC #sqlassay_screen @report OUT, N'[billing].[accounts]', N'["check_billing_invoices_references_account_id"]';

-- check_billing_invoices_unique_id (check, checks/invoices.yml)
-- unique: [id]
EXEC #sqlassay_run @report OUT, N'check_billing_invoices_unique_id', @scope = '5ccc5c82',
  @one = N'key appears more than once', @many = N'keys appear more than once', @shown = 'rows', @count = N'
  SELECT @rows = count_big(*) FROM [billing].[invoices]', @query = N'
  SELECT [id] FROM [billing].[invoices]
  GROUP BY [id], datalength([id]), coalesce([id], CAST(NULL AS nvarchar(1)) COLLATE Latin1_General_100_BIN2)
    HAVING count(*) > 1';

-- check_billing_invoices_references_account_id (check, checks/invoices.yml)
-- references: {columns: [account_id], to: billing.accounts, to_columns: [id]}
EXEC #sqlassay_run @report OUT, N'check_billing_invoices_references_account_id', @scope = '5ccc5c82',
  @one = N'row has no parent in billing.accounts', @many = N'rows have no parent in billing.accounts',
  @shown = 'values', @probe = N'
  SELECT sqlassay_row.[account_id] AS [account_id], p.[id] AS [parent$id]
    FROM [billing].[invoices] AS sqlassay_row, [billing].[accounts] AS p', @query = N'
  SELECT k1 AS [account_id] FROM (SELECT *, max(is_parent) OVER (PARTITION BY
      CASE WHEN other1 IN (''text'', ''char'') THEN p1 WHEN kind1 IN (''date'', ''offset'')
        THEN CONVERT(nvarchar(40), switchoffset(CAST(p1 AS datetimeoffset), 0), 121)
        WHEN kind1 IN (''integer'', ''decimal'', ''real'', ''float'', ''time'') AND p1 NOT LIKE ''%E%''
        THEN left(p1 + iif(p1 LIKE ''%.%'', '''', ''.'') + replicate(''0'', 80), 80) ELSE p1 END + ''|'') AS has_parent
    FROM (SELECT *, CASE kind1 WHEN ''char'' THEN rtrim(t1) WHEN ''uuid'' THEN lower(t1)
        WHEN ''bit'' THEN CASE t1 WHEN ''1'' THEN ''true'' WHEN ''0'' THEN ''false'' END
        WHEN ''real'' THEN format(CAST(t1 AS real), ''R'', ''en-US'')
        WHEN ''float'' THEN format(CAST(t1 AS float), ''R'', ''en-US'') ELSE t1 END AS p1
      FROM (SELECT 0 AS is_parent, [account_id] AS k1, @kind_account_id AS kind1, @kind_parent$id AS other1,
        CONVERT(nvarchar(max), [account_id], @style_account_id) COLLATE Latin1_General_100_BIN2 AS t1
        FROM [billing].[invoices] WHERE [account_id] IS NOT NULL
        UNION ALL SELECT 1, NULL, @kind_parent$id AS kind1, @kind_account_id AS other1,
          CONVERT(nvarchar(max), p.[id], @style_parent$id) COLLATE Latin1_General_100_BIN2 AS t1
          FROM [billing].[accounts] AS p) AS keyed) AS printed) AS matched WHERE has_parent = 0';

-- check_billing_invoices_range_total (check, checks/invoices.yml)
-- range: {column: total, min: 0}
EXEC #sqlassay_run @report OUT, N'check_billing_invoices_range_total', @scope = '5ccc5c82',
  @one = N'row has total out of range', @many = N'rows have total out of range', @shown = 'values', @probe = N'
  SELECT sqlassay_row.[total] AS [total] FROM [billing].[invoices] AS sqlassay_row', @query = N'
  SELECT [total] FROM [billing].[invoices]
  WHERE EXISTS (SELECT 1 FROM (SELECT iif(@kind_total = ''char'', rtrim(CONVERT(nvarchar(4000), [total], @style_total)),
    CONVERT(nvarchar(4000), [total], @style_total)) COLLATE Latin1_General_100_BIN2 AS number) AS given
    CROSS APPLY (SELECT translate(number, ''123456789-E'', ''000000000+e'') AS shape) AS shaped
    WHERE CASE WHEN number IS NULL THEN 0
      WHEN @kind_total NOT IN (''text'', ''char'', ''bit'', ''integer'', ''decimal'', ''real'', ''float'')
        THEN CAST(N''a number cannot be read as '' + @kind_total + left(number, 0) AS int)
      WHEN @kind_total IN (''text'', ''char'') AND (len(shape) > 3999 OR shape LIKE ''%[^0.e+]%''
        OR shape LIKE ''%[^e]+%'' OR shape LIKE ''%.%.%'' OR shape LIKE ''%e%[.e]%'' OR shape LIKE ''%e%0000''
        OR shape NOT LIKE ''%0%'' OR shape LIKE ''%e%'' AND shape NOT LIKE ''%0%e%0'') THEN 1
      WHEN TRY_CAST(number AS float) IS NULL OR TRY_CAST(number AS float) < coalesce(CASE @kind_total WHEN ''real''
        THEN TRY_CAST(N''0'' AS real) END, TRY_CAST(N''0'' AS float))
        OR TRY_CAST(number AS decimal(38, 18)) < TRY_CAST(N''0'' AS decimal(38, 18))
        OR TRY_CAST(number AS decimal(38, 0)) < TRY_CAST(N''0'' AS decimal(38, 0)) THEN 1 END = 1)';

-- check_billing_invoices_paid_in_full (check, checks/invoices.yml)
-- expression: {name: paid_in_full, sql: paid >= total, where: status = 'settled', warn_above: 0, fail_above: 0.5%}
-- Rounding leaves a few short.
EXEC #sqlassay_run @report OUT, N'check_billing_invoices_paid_in_full', @scope = '5f0b5396',
  @one = N'row breaks the condition', @many = N'rows break the condition', @shown = 'rows', @count = N'
  SELECT @rows = count_big(*) FROM [billing].[invoices] AS sqlassay_row
  WHERE (status = N''settled'' COLLATE Latin1_General_100_BIN2
AND DATALENGTH(status) = DATALENGTH(ISNULL(NULLIF(status, status), RTRIM(status))))', @grade = N'
  CASE WHEN failures > coalesce(@rows, 0) * 0.5 / 100 THEN ''fail''
    WHEN failures > 0 THEN ''warn'' ELSE ''pass'' END', @query = N'
  SELECT * FROM [billing].[invoices] AS sqlassay_row
  WHERE (status = N''settled'' COLLATE Latin1_General_100_BIN2
AND DATALENGTH(status) = DATALENGTH(ISNULL(NULLIF(status, status), RTRIM(status))))
    AND iif((COALESCE(paid, CAST(NULL AS NVARCHAR(1)) COLLATE Latin1_General_100_BIN2) >= total), 0, 1) = 1';

-- check_billing_invoices_freshness_issued_at (check, checks/invoices.yml)
-- freshness: {column: issued_at, max_age: 3d}
EXEC #sqlassay_run @report OUT, N'check_billing_invoices_freshness_issued_at', @scope = '5ccc5c82', @probe = N'
  SELECT sqlassay_row.[issued_at] AS [issued_at] FROM [billing].[invoices] AS sqlassay_row', @query = N'
  SELECT max(CASE WHEN moment <= dateadd(hour, 24, sysdatetimeoffset()) THEN moment END) AS newest,
    count(CASE WHEN moment > dateadd(hour, 24, sysdatetimeoffset()) THEN 1 END) AS ahead,
    count(*) - count(moment) AS unreadable, dateadd(hour, -72, sysdatetimeoffset()) AS oldest_allowed
  FROM (SELECT (SELECT CASE WHEN shape NOT IN (''0000-00-00|'', ''0000-00-00 00:00|'', ''0000-00-00 00:00:00|'')
          AND (shape NOT LIKE ''0000-00-00 00:00:00.0%'' OR shape LIKE ''%.%.%'') THEN NULL
        WHEN shift = ''|'' THEN CAST(TRY_CONVERT(datetime2, clock, 121) AS datetimeoffset)
        WHEN translate(shift, ''123456789-'', ''000000000+'') IN (''+00|'', ''+0000|'', ''+00:00|'') THEN TRY_CONVERT(
          datetimeoffset, clock + left(shift, 3) + '':'' + iif(len(shift) > 4, left(right(shift, 3), 2), ''00'')) END
      FROM (SELECT iif(@kind_issued_at = ''char'', rtrim(CONVERT(nvarchar(4000), [issued_at], @style_issued_at)),
        CONVERT(nvarchar(4000), [issued_at], @style_issued_at)) COLLATE Latin1_General_100_BIN2 AS iso) AS given
      CROSS APPLY (SELECT 18 + patindex(''%[^.0123456789]%'', substring(iso, 20, 99) + ''Z'') AS cut) AS measured
      CROSS APPLY (SELECT translate(left(iso, cut), ''123456789T'', ''000000000 '') + ''|'' AS shape,
        left(replace(left(iso, cut), ''T'', '' ''), 27) AS clock,
        replace(substring(iso, cut + 1, 8), ''Z'', ''+00:00'') + ''|'' AS shift) AS parts) AS moment
    FROM [billing].[invoices] WHERE [issued_at] IS NOT NULL) AS moments', @summary = N'
  SELECT CASE WHEN unreadable > 0 OR newest IS NULL OR newest < oldest_allowed THEN 1 ELSE 0 END AS failures,
    concat(CASE WHEN unreadable > 0 THEN concat(N''values that are not ISO dates or timestamps: '', unreadable)
      WHEN newest IS NULL THEN N''there is no value''
      WHEN newest < oldest_allowed
      THEN concat(N''the newest value, '', CONVERT(nvarchar(40), newest, 120), N'', is older than 3d'')
      ELSE concat(N''the newest value, '', CONVERT(nvarchar(40), newest, 120), N'', is within 3d'') END,
      CASE WHEN ahead > 0 THEN concat(N''; ignored as more than 24 hours ahead: '', ahead) ELSE '''' END) AS message
      FROM sqlassay_found AS found';

-- THE REPORT. A node without a result erred. The last statement raises if the run failed.
SELECT TOP (1) WITH TIES CAST([key] AS int) AS position, value AS node, failures, sample,
  coalesce(message, CASE WHEN seen = 0 THEN N'no rows to check' END) AS message,
  iif(status IN ('pass', 'warn', 'fail'), seen, NULL) AS rows_in_scope, iif(status = 'skipped', NULL, took) AS seconds,
  replace(coalesce(status, 'error'), 'excused', 'skipped') AS status INTO #sqlassay_report
FROM openjson(N'["check_billing_invoices_unique_id", "check_billing_invoices_references_account_id",
  "check_billing_invoices_range_total", "check_billing_invoices_paid_in_full",
  "check_billing_invoices_freshness_issued_at"]')
LEFT JOIN (SELECT *, max(rows) OVER (PARTITION BY scope) AS seen, sum(seconds) OVER (PARTITION BY node) AS took
  FROM openjson(@report) WITH (node nvarchar(max), status varchar(7), failures bigint, message nvarchar(max),
    sample nvarchar(max), scope nvarchar(max), rows bigint, seconds float) AS r) AS r
ON node = value COLLATE Latin1_General_100_BIN2
  AND status <> 'open' ORDER BY row_number() OVER (PARTITION BY [key] ORDER BY r.status);
SELECT node, status, failures, message, sample, rows_in_scope AS rows, seconds FROM #sqlassay_report ORDER BY position;
SELECT @message = 'sqlassay: ' + replace(left(string_agg(concat(node, ' (', status, ')'), ', ') WITHIN
  GROUP (ORDER BY position), 1000), '%', '%%') FROM #sqlassay_report WHERE status IN (N'fail', N'error');
IF @message IS NOT NULL THROW 50000, @message, 1;
