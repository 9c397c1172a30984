SET 'table.optimizer.agg-phase-strategy' = 'TWO_PHASE';

INSERT INTO tidewater.bench.`result`
SELECT CAST(window_start AS TIMESTAMP_LTZ(3)), city, COUNT(*), SUM(amount)
FROM TABLE(TUMBLE(TABLE timed_orders, DESCRIPTOR(updated_at), INTERVAL '1' HOUR))
GROUP BY window_start, window_end, city;
