name: ${NAME}
job: upsert
source:
  topics: ${NAME}
  brokers: ${BROKERS}
columns: {id: string, revision: long, at: timestamptz}
event-time: {column: at}
upsert:
  key: id
  order-by: revision
  delete-when: {field: op, equals: delete}
  tombstone-retention: 36500d
table: {name: shop.orders, format-version: 2, partition-by: ["bucket(1, id)"]}
catalog:
  type: jdbc
  uri: jdbc:sqlite:${ROOT}/catalog.db
  jdbc.busy_timeout: 60000
  warehouse: fixture://warehouse
  io-impl: io.tidewater.cli.upgrade.FixtureFileIO
  root: ${ROOT}
checkpoint-interval: 1s
