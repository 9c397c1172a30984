name: ${NAME}
job: upsert
source:
  topics: ${NAME}
  brokers: ${BROKERS}
columns:
  id: string
  revision: long
  amount: {type: "decimal(12,2)", max: "${MAX_AMOUNT:-100}"}
  at: timestamptz
event-time: {column: at, out-of-orderness: 0s}
upsert:
  key: id
  order-by: revision
  delete-when: {field: op, equals: delete}
  tombstone-retention: 36500d
late: {policy: hold}
table: {name: shop.orders, format-version: 3, partition-by: day(at)}
catalog:
  type: jdbc
  uri: jdbc:sqlite:${ROOT}/catalog.db
  jdbc.busy_timeout: 60000
  warehouse: fixture://warehouse
  io-impl: io.tidewater.cli.upgrade.FixtureFileIO
  root: ${ROOT}
checkpoint-interval: 1s
