# compiler/dialect/__init__.py says what each key means.
sqlglot: bigquery
client: "bq query --nouse_legacy_sql --max_rows=100000 < {}"
family: warehouse
cannot:
  build: &read_only it only checks tables that exist, and writes nothing
  write: *read_only
  post_run: *read_only
  history: *read_only
quirks: [warehouse, counts, readings]
checks_per_scan: 100
bare_columns: true
hidden_columns: [sqlassay_row, sqlassay_log, sqlassay_clean, sqlassay_node, sqlassay_failed]
max_script_bytes: 1000000
name_quotes: "``"
name_escapes: { "`": '\`', '\': '\\', "\n": '\n', "\r": '\r' }
strings: { quote: "\\'", whole: "'{}'", separator: "", run: "{}", code: '\x{:02x}' }
types:
  integer: [int64]
  decimal: [numeric, bignumeric]
  float: [float64]
  text: [string]
  boolean: [bool]
  date: [date]
  time: [time]
  timestamp: [datetime]
  timestamptz: [timestamp]
  interval: [interval]
  json: [json]
  binary: [bytes]
  array: [array]
  struct: [struct]
ignores_parameters: [time, timestamp, timestamptz]
