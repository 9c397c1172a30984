CREATE TABLE paimon.`default`.`result` (order_id BIGINT, cents BIGINT, city STRING, PRIMARY KEY (order_id) NOT ENFORCED)
WITH ('bucket' = '2');

INSERT INTO paimon.`default`.`result`
SELECT o.order_id, o.cents, c.city FROM orders o LEFT JOIN customers c ON c.customer_id = o.customer_id;
