SELECT o.id, o.status, o.amount, c.country, c.email
FROM {{ source('exports', 'orders') }} AS o
LEFT JOIN {{ source('exports', 'customers') }} AS c ON c.id = o.customer_id
WHERE o.status <> 'cancelled'
