raw:
  connector: localfiles
  root: data

warehouse:
  connector: duckdb
