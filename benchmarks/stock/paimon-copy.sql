-- Not timed: it brings Paimon's rows to the reader that checks all results.
SET 'execution.runtime-mode' = 'batch';

CREATE CATALOG paimon WITH ('type' = 'paimon', 'warehouse' = 'file://${FOLDER}/paimon');

INSERT INTO tidewater.bench.`result` SELECT * FROM paimon.`default`.`result`;
