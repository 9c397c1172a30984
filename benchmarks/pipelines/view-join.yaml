name: view-join
job: view
view:
  query: |
    SELECT o.order_id, o.cents, c.city
    FROM bench.orders o LEFT JOIN bench.customers c ON c.customer_id = o.customer_id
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
