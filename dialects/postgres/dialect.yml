# See ../duckdb/dialect.yml for what each key means.
sqlglot: postgres
client: "psql -X -q -v ON_ERROR_STOP=1 -d <database> -f {}"
files: false
folds_names: true
max_name_bytes: 63
default_schema: public
hidden_columns: [tableoid, xmin, cmin, xmax, cmax, ctid]
