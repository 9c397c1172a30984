# The smallest working values file. The Secret `object-store` holds AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
image:
  repository: registry.example.com/tidewater
storage:
  path: s3://lake/flink/orders
env:
  - {name: AWS_REGION, value: eu-north-1}
envFrom:
  - secretRef: {name: object-store}

pipeline: |
  name: orders
  job: upsert
  source:
    topics: [orders]
    brokers: kafka.example.com:9092
  columns:
    order_id: string
    revision: long
    status: string
    amount: decimal(12,2)
    updated_at: timestamptz
  event-time:
    column: updated_at
  upsert:
    key: [order_id]
    order-by: [revision]
  table:
    name: shop.orders
  catalog:
    type: rest
    uri: https://catalog.example.com
