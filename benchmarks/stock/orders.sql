INSERT INTO tidewater.bench.`result` SELECT * FROM orders;
