name: view-aggregate
job: view
view:
  query: |
    SELECT customer_id, COUNT(*) AS orders, SUM(cents) AS cents
    FROM bench.orders GROUP BY customer_id
table:
  format-version: 3
  name: ${VIEW}
catalog:
  type: jdbc
  uri: ${CATALOG_URI}
  warehouse: ${WAREHOUSE}
  io-impl: io.tidewater.benchmarks.jobs.WatchedFiles
checkpoint-interval: 1s
flink:
  # As in stock/settings.sql.
  taskmanager.memory.managed.size: 1g
