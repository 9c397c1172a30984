name: hot-keys
job: upsert
source:
  topics: ["${TOPIC}"]
  brokers: ${BROKERS}
  properties: {interceptor.classes: io.tidewater.benchmarks.jobs.FirstFetch}
columns:
  driver_id: string
  lat: double
  lon: double
  speed: int
  seen_at: timestamptz
event-time:
  column: seen_at
upsert:
  key: [driver_id]
table:
  format-version: 3
  name: bench.result
catalog:
  type: jdbc
  uri: ${CATALOG_URI}
  warehouse: ${WAREHOUSE}
  io-impl: io.tidewater.sinks.catalog.LocalFileIO
checkpoint-interval: 10s
