name: ${NAME}
job: upsert
source:
  topics: ${NAME}
  brokers: ${BROKERS}
  format: debezium-json
columns:
  id: int
  v: {type: string, allowed: [old, new, "${ALSO:-a}", "${AND:-b}"]}
upsert: {key: id, tombstone-retention: 36500d}
table: {name: shop.orders}
catalog:
  type: jdbc
  uri: jdbc:sqlite:${ROOT}/catalog.db
  jdbc.busy_timeout: 60000
  warehouse: fixture://warehouse
  io-impl: io.tidewater.cli.upgrade.FixtureFileIO
  root: ${ROOT}
checkpoint-interval: 1s
