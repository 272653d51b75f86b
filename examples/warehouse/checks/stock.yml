# yaml-language-server: $schema=../../../schemas/table.schema.json
table: erp.stock
checks:
  - not_null: [sku, on_hand]
  - freshness: { column: counted_at, max_age: 24h, description: Stock is counted every night. }
