INSERT INTO {{ sink('warehouse', 'sales.open_orders', strategy: 'replace') }}
SELECT id, status, amount
FROM {{ source('raw', 'orders') }}
WHERE status <> 'cancelled'
