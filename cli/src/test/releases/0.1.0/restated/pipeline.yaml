name: ${NAME}
job: rollup
source:
  topics: ${NAME}
  brokers: ${BROKERS}
columns: {amount: int, at: timestamptz}
event-time: {column: at, out-of-orderness: 0s}
rollup:
  window: {tumbling: 1h}
  aggregates: {total: "${TOTAL:-sum}(amount)"}
table: {name: shop.orders}
catalog:
  type: jdbc
  uri: jdbc:sqlite:${ROOT}/catalog.db
  jdbc.busy_timeout: 60000
  warehouse: fixture://warehouse
  io-impl: io.tidewater.cli.upgrade.FixtureFileIO
  root: ${ROOT}
checkpoint-interval: 1s
