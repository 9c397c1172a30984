SET 'table.exec.mini-batch.enabled' = 'true';
SET 'table.exec.mini-batch.allow-latency' = '5s';
SET 'table.exec.mini-batch.size' = '50000';
SET 'table.exec.deduplicate.mini-batch.compact-changes-enabled' = 'true';

INSERT INTO tidewater.bench.`result`
SELECT driver_id, lat, lon, speed, seen_at
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY driver_id ORDER BY seen_at DESC) AS place FROM timed_locations)
WHERE place = 1;
