name: encodings
job: upsert
source:
  topics: ["${TOPIC}"]
  format: ${FORMAT}
  schema-registry: ${REGISTRY}
  brokers: ${BROKERS}
  properties: {interceptor.classes: io.tidewater.benchmarks.jobs.FirstFetch}
columns:
  order_id: string
  revision: long
  customer_id: long
  status: string
  city: string
  sku: string
  quantity: int
  amount: decimal(12,2)
  created_at: timestamptz
  updated_at: timestamptz
event-time:
  column: updated_at
upsert:
  key: [order_id]
  order-by: [revision]
table:
  format-version: 3
  name: bench.result
catalog:
  type: jdbc
  uri: ${CATALOG_URI}
  warehouse: ${WAREHOUSE}
  io-impl: io.tidewater.sinks.catalog.LocalFileIO
checkpoint-interval: 10s
