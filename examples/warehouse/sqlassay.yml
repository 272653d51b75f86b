targets: [duckdb, postgres]
gate: true
