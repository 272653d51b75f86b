# compiler/dialect/__init__.py says what each key means.
sqlglot: trino
family: stateless
client: "trino --server <url> --catalog <catalog> --schema <schema> --ignore-errors --file {}"
cannot:
  build: &reads_only it only checks tables that exist
  write: *reads_only
  post_run: *reads_only
  contract: *reads_only
  history: it only reads
  params: Trino has no variables
quirks: [asked_twice, counts, typed_by_name]
checks_per_scan: 20
bare_columns: true
folds_to: lower
tables_ignore_case: true
hidden_columns: [$path, $bucket, $partition, $file_size, $file_modified_time, $row_id]
strings: { fragile: '[\x00-\x1f]', whole: "({})", separator: " || " }
types:
  integer: [tinyint, smallint, integer, bigint]
  decimal: [decimal]
  float: [real, double]
  text: [varchar, char]
  boolean: [boolean]
  date: [date]
  time: [time, time with time zone]
  timestamp: [timestamp]
  timestamptz: [timestamp with time zone]
  interval: [interval day to second, interval year to month]
  uuid: [uuid]
  json: [json]
  binary: [varbinary]
  inet: [ipaddress]
  array: [array]
  map: [map]
  struct: [row]
