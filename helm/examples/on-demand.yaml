# minimal.yaml, with one replay of the dead letters and one erasure. The Secret `erasure-17` holds the
# subjects, and every job had TIDEWATER_SECRET before the erasure was turned on.
replay:
  enabled: true
  nonce: 1
erase:
  enabled: true
  column: order_id
  valuesSecret: erasure-17

image:
  repository: registry.example.com/tidewater
storage:
  path: s3://lake/flink/orders
env:
  - {name: AWS_REGION, value: eu-north-1}
  - {name: TIDEWATER_SECRET_FILE, value: /etc/tidewater/secrets/orders-tidewater/secret}
secretFiles: [orders-tidewater]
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
