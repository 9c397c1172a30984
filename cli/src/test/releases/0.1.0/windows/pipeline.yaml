name: ${NAME}
job: rollup
source:
  topics: ${NAME}
  brokers: ${BROKERS}
columns: {id: string, city: string, buyer: string, amount: "decimal(12,2)", weight: double, at: timestamptz}
event-time: {column: at, out-of-orderness: 0s}
rollup:
  window: {tumbling: 1h}
  allowed-lateness: 5m
  group-by: city
  dedupe-by: id
  aggregates:
    sales: count()
    named: count(buyer)
    buyers: count_distinct(buyer)
    total: sum(amount)
    mean: avg(amount)
    weight: sum(weight)
    least: min(amount)
    last_buyer: max(buyer)
table: {name: shop.orders}
catalog:
  type: jdbc
  uri: jdbc:sqlite:${ROOT}/catalog.db
  jdbc.busy_timeout: 60000
  warehouse: fixture://warehouse
  io-impl: io.tidewater.cli.upgrade.FixtureFileIO
  root: ${ROOT}
checkpoint-interval: 1s
