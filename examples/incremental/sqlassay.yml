targets: [duckdb, postgres, sqlite, mysql, tsql]
gate: true
