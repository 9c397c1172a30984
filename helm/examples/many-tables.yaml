# One release for a whole database: a table for each of its topics, and a rollup of the clicks.
image:
  repository: registry.example.com/tidewater
storage:
  path: s3://lake/flink/shop
env:
  - {name: AWS_REGION, value: eu-north-1}
envFrom:
  - secretRef: {name: object-store}

pipeline: |
  name: shop
  job: upsert
  source:
    topic-pattern: 'shop\.(?:public|web)\.(.+)'
    format: debezium-json
    brokers: kafka.example.com:9092
  table:
    name: 'mirror.{1}'
  tables:
    - job: rollup
      topics: [shop.web.clicks]
      source: {format: json}
      columns: {page: string, at: timestamptz}
      event-time: {column: at}
      rollup:
        window: {tumbling: 1h}
        group-by: [page]
        aggregates: {clicks: count()}
      table: {name: web.hourly_clicks}
  catalog:
    type: rest
    uri: https://catalog.example.com
