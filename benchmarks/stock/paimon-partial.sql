CREATE CATALOG paimon WITH ('type' = 'paimon', 'warehouse' = 'file://${FOLDER}/paimon');

CREATE TABLE paimon.`default`.`result` (
  order_id STRING, revision BIGINT, customer_id BIGINT, status STRING, city STRING, sku STRING,
  quantity INT, amount DECIMAL(12, 2), created_at TIMESTAMP_LTZ(3), updated_at TIMESTAMP_LTZ(3),
  PRIMARY KEY (order_id) NOT ENFORCED
) WITH ('bucket' = '2', 'sequence.field' = 'revision', 'merge-engine' = 'partial-update');

INSERT INTO paimon.`default`.`result` SELECT * FROM orders;
