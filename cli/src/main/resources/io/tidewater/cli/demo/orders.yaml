# Keeps the newest revision of each order. `tidewater demo` writes this file anew on each run.
name: orders
job: upsert
source:
  topics: [orders]
columns:
  order_id: string
  revision: long
  status: string
  amount: decimal(12,2)
  updated_at: timestamptz
event-time:
  column: updated_at
  out-of-orderness: 10m
upsert:
  key: [order_id]
  order-by: [revision]
  delete-when: {field: status, equals: cancelled}
table:
  name: shop.orders
checkpoint-interval: 2s
