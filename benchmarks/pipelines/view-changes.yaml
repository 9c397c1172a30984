name: view-changes
job: view
view:
  query: |
    SELECT c.city, COUNT(*) AS orders, SUM(o.cents) AS cents
    FROM bench.orders o JOIN bench.customers c ON c.customer_id = o.customer_id
    GROUP BY c.city
table:
  format-version: 3
  name: ${VIEW}
catalog:
  type: jdbc
  uri: ${CATALOG_URI}
  warehouse: ${WAREHOUSE}
  io-impl: io.tidewater.sinks.catalog.LocalFileIO
checkpoint-interval: 3s
