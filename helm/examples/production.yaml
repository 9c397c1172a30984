# Kafka with SASL and TLS, a REST catalog with OAuth, a standby JobManager, the autoscaler and monitoring.
image:
  repository: registry.example.com/tidewater
  tag: 0.2.0
  pullSecrets: [registry]
storage:
  path: s3://lake/flink/orders
  s3:
    endpoint: https://s3.example.com
    pathStyleAccess: true

env:
  - {name: AWS_REGION, value: eu-north-1}
  - name: KAFKA_PASSWORD
    valueFrom:
      secretKeyRef: {name: orders-kafka, key: password}
  - name: TIDEWATER_SECRET
    valueFrom:
      secretKeyRef: {name: orders-tidewater, key: secret}
envFrom:
  - secretRef: {name: object-store}
secretFiles: [kafka-ca, orders-catalog]

live:
  parallelism: 4
  autoscaler:
    enabled: true
    minParallelism: 2
    maxParallelism: 16
  jobManager: {replicas: 2}
  taskManager: {slots: 2, cpu: 2, memory: 6Gi, indexMemory: 4Gi, disk: 50Gi, storageClass: local-ssd}
  flinkConfiguration:
    # Each rescale rebuilds the key index, so it should be rare.
    job.autoscaler.metrics.window: 30m
    job.autoscaler.scale-down.interval: 6h

savepoints:
  interval: 0 0 3 * * ?
  keep: 7
  maxAge: 7d

pod:
  nodeSelector: {kubernetes.io/arch: amd64}
  tolerations:
    - {key: dedicated, operator: Equal, value: streaming, effect: NoSchedule}

monitoring:
  podMonitor: {enabled: true}
  rules: {enabled: true}
  dashboard: {enabled: true}
  runbookUrl: https://docs.example.com/tidewater/runbooks

pipeline: |
  name: orders
  job: upsert
  source:
    topics: [orders]
    brokers: kafka.example.com:9093
    properties:
      security.protocol: SASL_SSL
      sasl.mechanism: SCRAM-SHA-512
      sasl.jaas.config: >-
        org.apache.kafka.common.security.scram.ScramLoginModule required
        username="orders" password="${KAFKA_PASSWORD}";
      ssl.truststore.type: PEM
      ssl.truststore.location: /etc/tidewater/secrets/kafka-ca/ca.crt
  columns:
    order_id: string
    revision: long
    status: string
    amount: decimal(12,2)
    updated_at: timestamptz
  event-time:
    column: updated_at
    out-of-orderness: 2m
  upsert:
    key: [order_id]
    order-by: [revision]
    delete-when: {field: status, equals: cancelled}
  late:
    policy: hold
  table:
    name: shop.orders
    partition-by: ["bucket(48, order_id)"]
  catalog:
    type: rest
    uri: https://catalog.example.com
    warehouse: lake
    credential: ${file:/etc/tidewater/secrets/orders-catalog/credential}
    s3.endpoint: https://s3.example.com
    s3.path-style-access: true
  maintenance:
    keep-snapshots: 5d
