pipeline: stock_current
checks:
  - unique: [sku]
  - custom_sql:
      name: never_negative
      sql: SELECT * FROM staging.stock_current WHERE on_hand < 0
