# yaml-language-server: $schema=.sqlassay/connections.schema.json
raw:
  connector: localfiles
  root: data

warehouse:
  connector: duckdb
