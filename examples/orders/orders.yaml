# One row for each order: its newest revision, in whatever order the revisions arrive.
name: example-orders
job: upsert
source:
  topics: [example-orders]        # No brokers are named, so the embedded one is used.
columns:
  order_id: string
  revision: long
  status: string
  amount: decimal(12,2)           # A record whose amount is not a number becomes a dead letter.
  updated_at: timestamptz
event-time:
  column: updated_at
  out-of-orderness: 10m
upsert:
  key: [order_id]
  order-by: [revision]            # The highest wins, and not the last to arrive.
  # A delete is remembered, so an older revision that comes after it does not bring the order back.
  delete-when: {field: status, equals: cancelled}
table:
  name: examples.orders
  partition-by: ["bucket(4, order_id)"]   # Each writer then reads only its own keys after a rescale.
