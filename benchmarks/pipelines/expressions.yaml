name: expressions
job: upsert
source:
  topics: ["${TOPIC}"]
  brokers: ${BROKERS}
  properties: {interceptor.classes: io.tidewater.benchmarks.jobs.FirstFetch}
where: "amount >= 10 AND status <> 'cancelled'"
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
  total: {type: "decimal(14,2)", expr: "amount * quantity"}
  area: {type: string, expr: "UPPER(city)"}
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
