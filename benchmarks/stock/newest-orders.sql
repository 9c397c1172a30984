-- By time, since only that takes mini-batches. By revision, the same query is slower.
SET 'table.exec.mini-batch.enabled' = 'true';
SET 'table.exec.mini-batch.allow-latency' = '5s';
SET 'table.exec.mini-batch.size' = '50000';
SET 'table.exec.deduplicate.mini-batch.compact-changes-enabled' = 'true';

INSERT INTO tidewater.bench.`result`
SELECT order_id, revision, customer_id, status, city, sku, quantity, amount, created_at, updated_at
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY order_id ORDER BY updated_at DESC) AS place FROM timed_orders)
WHERE place = 1;
