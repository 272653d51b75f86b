# yaml-language-server: $schema=.sqlassay/connections.schema.json
raw:
  connector: localfiles
  root: data
  entities:
    orders:
      read:
        columns: { id: bigint, status: varchar, amount: "decimal(12, 2)" }

warehouse:
  connector: duckdb
