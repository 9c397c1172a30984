name: partial
job: upsert
source:
  topics: ["${TOPIC}"]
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
  partial: true
table:
  format-version: 3
  name: bench.result
catalog:
  type: jdbc
  uri: ${CATALOG_URI}
  warehouse: ${WAREHOUSE}
  io-impl: io.tidewater.benchmarks.jobs.WatchedFiles
checkpoint-interval: 10s
