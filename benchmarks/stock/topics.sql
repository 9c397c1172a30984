-- Comes before every script that reads Kafka.
CREATE TABLE topic WITH (
  'connector' = 'kafka',
  'topic' = '${TOPIC}',
  'properties.bootstrap.servers' = '${BROKERS}',
  'properties.max.poll.records' = '2000',
  'properties.receive.buffer.bytes' = '-1',
  'properties.interceptor.classes' = 'io.tidewater.benchmarks.jobs.FirstFetch',
  'scan.startup.mode' = 'earliest-offset',
  'scan.bounded.mode' = 'latest-offset'
);

CREATE TABLE json_topic WITH ('format' = 'json', 'json.timestamp-format.standard' = 'ISO-8601') LIKE topic;

CREATE TABLE order_columns (
  order_id STRING, revision BIGINT, customer_id BIGINT, status STRING, city STRING, sku STRING,
  quantity INT, amount DECIMAL(12, 2), created_at TIMESTAMP_LTZ(3), updated_at TIMESTAMP_LTZ(3)
) LIKE topic;

CREATE TABLE orders WITH ('format' = 'json', 'json.timestamp-format.standard' = 'ISO-8601') LIKE order_columns;

CREATE TABLE timed_orders (WATERMARK FOR updated_at AS updated_at - INTERVAL '20' SECOND) LIKE orders;

CREATE TABLE order_changes
WITH ('format' = 'debezium-json', 'debezium-json.timestamp-format.standard' = 'ISO-8601') LIKE order_columns;

CREATE TABLE locations (driver_id STRING, lat DOUBLE, lon DOUBLE, speed INT, seen_at TIMESTAMP_LTZ(3)) LIKE json_topic;

CREATE TABLE timed_locations (WATERMARK FOR seen_at AS seen_at - INTERVAL '20' SECOND) LIKE locations;
