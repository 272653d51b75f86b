targets: [duckdb, postgres]
