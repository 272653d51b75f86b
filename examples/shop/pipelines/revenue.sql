INSERT INTO {{ sink('lake', 'revenue', strategy: 'replace', format: 'csv') }}
SELECT country, sum(amount) AS revenue, count(*) FILTER (WHERE amount >= {{ var('large_order') }}) AS large_orders
FROM {{ ref('orders') }}
GROUP BY country
ORDER BY country
