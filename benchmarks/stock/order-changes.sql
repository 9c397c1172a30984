INSERT INTO tidewater.bench.`result` SELECT * FROM order_changes;
