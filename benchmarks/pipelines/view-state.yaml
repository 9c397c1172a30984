name: view-state
job: view
view:
  query: |
    SELECT i.impression_id, i.shown_at, c.clicked_at
    FROM bench.impressions i JOIN bench.clicks c ON c.impression_id = i.impression_id
      AND c.clicked_at BETWEEN i.shown_at AND i.shown_at + INTERVAL '1' MINUTE
table:
  format-version: 3
  name: ${VIEW}
catalog:
  type: jdbc
  uri: ${CATALOG_URI}
  warehouse: ${WAREHOUSE}
  io-impl: io.tidewater.sinks.catalog.LocalFileIO
checkpoint-interval: 250ms
flink:
  rest.bind-port: "${PORT}"
