INSERT INTO {{ sink('db', 'reporting.payments', strategy: 'append') }}
SELECT id, amount, currency
FROM {{ source('db', 'erp.payments') }}
WHERE id > {{ watermark('db', 'erp.payments') }}
