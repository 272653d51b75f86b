# sqlglot's name for the dialect.
sqlglot: duckdb
# The stock client's command, with {} for the script.
client: "duckdb -box <database> < {}"
# Whether a script can read and write local files.
files: true
# Whether unquoted names fold to lower case and quoted ones are exact. Here case never matters.
folds_names: false
# Where the engine cuts a name short.
max_name_bytes: null
default_schema: main
# Names that resolve although no such column is listed, which would let a check on a missing column pass.
hidden_columns: [rowid, filename, file_index, file_row_number]
