name: ${NAME}
job: history
source:
  topics: ${NAME}
  brokers: ${BROKERS}
columns: {id: string, tier: string, at: timestamptz}
event-time: {column: at}
history: {key: id, track: tier, delete-when: {field: op, equals: delete}}
publish: {max-null-share: {tier: "${NULLS:-0%}"}, row-count: {max: 1000}}
maintenance: {keep-snapshots: 1ms}
table: {name: shop.orders}
catalog:
  type: jdbc
  uri: jdbc:sqlite:${ROOT}/catalog.db
  jdbc.busy_timeout: 60000
  warehouse: fixture://warehouse
  io-impl: io.tidewater.cli.upgrade.FixtureFileIO
  root: ${ROOT}
checkpoint-interval: 1s
