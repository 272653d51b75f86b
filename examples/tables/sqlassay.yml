# Checks on tables that exist already, which every dialect can run.
targets: [duckdb, postgres, sqlite, mysql, spark, databricks, tsql, trino, clickhouse, snowflake, bigquery]
