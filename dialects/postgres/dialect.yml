# compiler/dialect/__init__.py says what each key means.
sqlglot: postgres
client: "psql -X -q -v ON_ERROR_STOP=1 -d <database> -f {}"
schemes: [postgresql, postgres]
quirks: [called_macros, listed_columns]
checks_per_scan: 200
folds_to: lower
max_name_bytes: 63
default_schema: public
# Qualified, a missing column named `concat` would call that function on the row.
bare_columns: true
nan_is_greatest: true
hidden_columns: [tableoid, xmin, cmin, xmax, cmax, ctid]
strings: { whole: "E'{}'", separator: "", run: "{}", code: '\x{:02x}' }
types:
  integer: [int2, int4, int8]
  decimal: [numeric]
  float: [float4, float8]
  text: [text, varchar, bpchar, citext]
  boolean: [bool]
  date: [date]
  time: [time]
  timestamp: [timestamp]
  timestamptz: [timestamptz]
  interval: [interval]
  uuid: [uuid]
  json: [json, jsonb]
  binary: [bytea]
  enum: [enum]
  inet: [inet, cidr]
  money: [money]
  array: [array]
  struct: [struct]
ignores_parameters: [binary]
