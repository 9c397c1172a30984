INSERT INTO tidewater.bench.`result` SELECT * FROM locations;
