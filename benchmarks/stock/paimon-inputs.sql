-- Not timed: it gives Paimon the commits of view-pace, one by one.
SET 'execution.runtime-mode' = 'batch';
SET 'table.dml-sync' = 'true';

CREATE CATALOG paimon WITH ('type' = 'paimon', 'warehouse' = 'file://${FOLDER}/paimon');
USE CATALOG paimon;

CREATE TABLE customers (customer_id BIGINT, city STRING, revision BIGINT, PRIMARY KEY (customer_id) NOT ENFORCED)
WITH ('bucket' = '2', 'changelog-producer' = 'lookup');

CREATE TABLE orders (order_id BIGINT, customer_id BIGINT, cents BIGINT, revision BIGINT, PRIMARY KEY (order_id) NOT ENFORCED)
WITH ('bucket' = '2', 'changelog-producer' = 'lookup');

INSERT INTO customers SELECT * FROM tidewater.bench.customers;
INSERT INTO orders SELECT * FROM tidewater.bench.orders /*+ OPTIONS('tag' = 'revision-1') */;
INSERT INTO orders SELECT * FROM tidewater.bench.orders /*+ OPTIONS('tag' = 'revision-2') */;
INSERT INTO orders SELECT * FROM tidewater.bench.orders /*+ OPTIONS('tag' = 'revision-3') */;
INSERT INTO orders SELECT * FROM tidewater.bench.orders /*+ OPTIONS('tag' = 'revision-4') */;

-- A reader ends before the snapshot that has this watermark, so these rows are never read.
INSERT INTO customers /*+ OPTIONS('end-input.watermark' = '2') */ VALUES (-1, '', 0);
INSERT INTO orders /*+ OPTIONS('end-input.watermark' = '2') */ VALUES (-1, -1, 0, 0);
