CREATE TABLE paimon.`default`.`result` (customer_id BIGINT, orders BIGINT, cents BIGINT, PRIMARY KEY (customer_id) NOT ENFORCED)
WITH ('bucket' = '2');

INSERT INTO paimon.`default`.`result` SELECT customer_id, COUNT(*), SUM(cents) FROM orders GROUP BY customer_id;
