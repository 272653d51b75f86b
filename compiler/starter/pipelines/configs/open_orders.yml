# yaml-language-server: $schema=../../.sqlassay/sidecar.schema.json
pipeline: open_orders
checks:
  - row_count: { min: 1 }
  - not_null: [id, status]
  - unique: [id]
  - accepted_values: { column: status, values: [pending, shipped] }
  - custom_sql:
      name: no_negative_amounts
      sql: SELECT * FROM staging.open_orders WHERE amount < 0
