INSERT INTO tidewater.bench.`result`
SELECT order_id, revision, customer_id, status, city, sku, quantity, amount, created_at, updated_at
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY order_id ORDER BY revision DESC) AS place FROM orders)
WHERE place = 1;
