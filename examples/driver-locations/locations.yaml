# Where each driver is now. There are few keys, and each is overwritten every few seconds.
name: example-locations
job: upsert
source:
  topics: [example-locations]
columns:
  driver_id: string
  lat: {type: double, from: position.lat}   # A nested field becomes a column.
  lon: {type: double, from: position.lon}
  seen_at: timestamptz
event-time:
  column: seen_at
  out-of-orderness: 1m                      # A phone in a tunnel reports afterwards.
upsert:
  key: [driver_id]                          # With no order-by, the latest event time wins.
table:
  name: examples.driver_locations
  # A driver never leaves its bucket, so each writer needs to know only the keys of its own.
  partition-by: ["bucket(4, driver_id)"]
# The table is this fresh. A longer interval means fewer files and snapshots.
checkpoint-interval: 30s
