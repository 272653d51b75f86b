# compiler/dialect/__init__.py says what each key means.
sqlglot: snowflake
client: "snow sql --silent --connection <name> -f {}"
family: warehouse
cannot:
  build: &read_only it only checks tables that exist, and writes nothing
  write: *read_only
  post_run: *read_only
  history: *read_only
quirks: [warehouse, counts, readings, scripting_blocks]
checks_per_scan: 30  # so that a scan fits a block
bare_columns: true
hidden_columns:
  [current_date, current_time, current_timestamp, current_user, localtime, localtimestamp, sqlassay_log, sqlassay_clean,
  sqlassay_node]
folds_to: upper
# Also what the clients substitute, and what would end the block's $$.
strings: { fragile: '[\x00-\x1f\\&]|\$(?=\$)|<(?=%)|\{(?=[#%{])', whole: "'{}'", separator: "", run: "{}", code: '\x{:02x}' }
types:
  decimal: [number, integer]  # an integer is a NUMBER of scale 0
  integer: [integer]
  float: [float]
  text: [varchar]
  boolean: [boolean]
  date: [date]
  time: [time]
  timestamp: [timestamp_ntz]
  timestamptz: [timestamp_ltz, timestamp_tz]
  uuid: [uuid]
  json: [variant, object]
  binary: [binary]
  array: [array]
  map: [map]
  struct: [object]
