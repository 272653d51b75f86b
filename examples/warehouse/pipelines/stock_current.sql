INSERT INTO {{ sink('db', 'reporting.stock', strategy: 'merge', keys: ['sku']) }}
SELECT sku, on_hand, counted_at
FROM {{ source('db', 'erp.stock') }}
