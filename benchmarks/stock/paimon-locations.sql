CREATE CATALOG paimon WITH ('type' = 'paimon', 'warehouse' = 'file://${FOLDER}/paimon');

CREATE TABLE paimon.`default`.`result` (
  driver_id STRING, lat DOUBLE, lon DOUBLE, speed INT, seen_at TIMESTAMP_LTZ(3),
  PRIMARY KEY (driver_id) NOT ENFORCED
) WITH ('bucket' = '2', 'sequence.field' = 'seen_at');

INSERT INTO paimon.`default`.`result` SELECT * FROM locations;
