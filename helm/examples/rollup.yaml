# Sales by the hour, in a JDBC catalog on PostgreSQL. The live job gets managed memory for its open windows.
image:
  repository: registry.example.com/tidewater
storage:
  path: s3://lake/flink/sales
env:
  - {name: AWS_REGION, value: eu-north-1}
  - name: CATALOG_PASSWORD
    valueFrom:
      secretKeyRef: {name: catalog-database, key: password}
envFrom:
  - secretRef: {name: object-store}

live:
  parallelism: 2
  taskManager: {memory: 4Gi, indexMemory: 256Mi, disk: 20Gi}
maintain:
  enabled: false            # The tables are small, so the live job maintains them.

pipeline: |
  name: sales
  job: rollup
  source:
    topics: [sales]
    brokers: kafka.example.com:9092
  columns:
    sale_id: string
    city: string
    amount: decimal(12,2)
    sold_at: timestamptz
  event-time:
    column: sold_at
    out-of-orderness: 1m
  rollup:
    window: {tumbling: 1h}
    group-by: [city]
    aggregates:
      sales: count()
      revenue: sum(amount)
    dedupe-by: [sale_id]
  table:
    name: shop.hourly_sales
  catalog:
    type: jdbc
    uri: jdbc:postgresql://postgres.example.com/iceberg
    jdbc.user: tidewater
    jdbc.password: ${CATALOG_PASSWORD}
    warehouse: s3://lake/warehouse
