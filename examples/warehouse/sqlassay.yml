targets: [duckdb, postgres, sqlite, mysql, spark, tsql]
gate: true
