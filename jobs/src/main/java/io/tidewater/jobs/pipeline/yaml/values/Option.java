package io.tidewater.jobs.pipeline.yaml.values;

import io.tidewater.operators.decode.ChangeLog;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Every option of the file. A test holds the reference, docs/pipeline.md, to this list. */
public enum Option {
  NAME("name", "orders"),
  JOB("job", "upsert"),
  SOURCE("source", "{topics: [orders]}"),
  TOPICS("source.topics", "[orders]"),
  TOPIC_PATTERN("source.topic-pattern", "'shop\\.public\\.(.+)'"),
  FORMAT("source.format", "json", "json"),
  BROKERS("source.brokers", "kafka-1:9092,kafka-2:9092"),
  START("source.start", "2026-03-02T09:00:00Z", "earliest"),
  KEY_FORMAT("source.key-format", "json"),
  SCHEMA_REGISTRY("source.schema-registry", "{url: https://registry:8081}"),
  PROTOBUF("source.protobuf", "{file: order.proto, message: shop.Order}"),
  PROTOBUF_FILE("source.protobuf.file", "order.proto"),
  PROTOBUF_MESSAGE("source.protobuf.message", "shop.Order"),
  PROTOBUF_KEY_MESSAGE("source.protobuf.key-message", "shop.OrderKey"),
  PROTOBUF_FOLLOW("source.protobuf.follow", "names"),
  ON_TRUNCATE("source.on-truncate", "apply", "stop"),
  LOG_RESTARTS("source.log-restarts", "[2026-03-02T09:00:00Z]"),
  UNAVAILABLE_VALUE("source.unavailable-value", "__unchanged", ChangeLog.UNAVAILABLE_VALUE),
  SOURCE_ZONE("source.zone", "Europe/Oslo", "UTC"),
  SOURCE_PROPERTIES("source.properties", "{security.protocol: SSL}"),
  WHEN("when", "{field: type, equals: click}"),
  WHEN_FIELD("when.field", "type"),
  WHEN_EQUALS("when.equals", "click"),
  WHERE("where", "\"NOT is_test\""),
  COLUMNS("columns", "{order_id: string, updated_at: timestamptz}"),
  UNKNOWN_FIELDS("unknown-fields", "keep"),
  MAX_ADDED_COLUMNS("max-added-columns", "500", "200"),
  PRIVACY("privacy", "{tokenize: [email], drop: [card.number]}"),
  TOKENIZE("privacy.tokenize", "[email]"),
  DROP("privacy.drop", "[ssn, card.number]"),
  EVENT_TIME("event-time", "{column: updated_at}"),
  EVENT_TIME_COLUMN("event-time.column", "updated_at"),
  OUT_OF_ORDERNESS("event-time.out-of-orderness", "20s", "20s"),
  IDLE_AFTER("event-time.idle-after", "1m", "1m"),
  MAX_FUTURE("event-time.max-future", "1h", "1h"),
  FOLLOW_CLOCK("event-time.follow-clock", "false", "false"),
  MAX_DRIFT("event-time.max-drift", "10m"),
  INGEST("ingest", "{dedupe-by: [event_id]}"),
  DEDUPE_BY("ingest.dedupe-by", "[event_id]"),
  UPSERT("upsert", "{key: [order_id]}"),
  KEY("upsert.key", "[order_id]"),
  ORDER_BY("upsert.order-by", "[revision]"),
  PARTIAL("upsert.partial", "true"),
  DELETE_WHEN("upsert.delete-when", "{field: op, equals: delete}"),
  DELETE_FIELD("upsert.delete-when.field", "op"),
  DELETE_EQUALS("upsert.delete-when.equals", "delete"),
  TOMBSTONE_RETENTION("upsert.tombstone-retention", "30d"),
  ROLLUP("rollup", "{window: {tumbling: 1h}, aggregates: {orders: count()}}"),
  WINDOW("rollup.window", "{tumbling: 1h}"),
  TUMBLING("rollup.window.tumbling", "1h"),
  SLIDING("rollup.window.sliding", "1h"),
  EVERY("rollup.window.every", "5m"),
  SESSION("rollup.window.session", "30m"),
  WINDOW_ZONE("rollup.window.zone", "Europe/Oslo"),
  ROLLUP_ZONE("rollup.zone", "Europe/Oslo"),
  GROUP_BY("rollup.group-by", "[city]"),
  AGGREGATES("rollup.aggregates", "{orders: count(), revenue: sum(amount)}"),
  ALLOWED_LATENESS("rollup.allowed-lateness", "5m", "0s"),
  ROLLUP_DEDUPE_BY("rollup.dedupe-by", "[event_id]"),
  EVENTS_TABLE("rollup.events-table", "shop.order_events"),
  HISTORY("history", "{key: [customer_id], track: [tier]}"),
  HISTORY_KEY("history.key", "[customer_id]"),
  TRACK("history.track", "[tier, region]"),
  HISTORY_ORDER_BY("history.order-by", "[revision]"),
  HISTORY_DELETE_WHEN("history.delete-when", "{field: op, equals: delete}"),
  HISTORY_DELETE_FIELD("history.delete-when.field", "op"),
  HISTORY_DELETE_EQUALS("history.delete-when.equals", "delete"),
  CHANGES_TABLE("history.changes-table", "crm.customer_changes"),
  VIEW("view", "{query: \"SELECT city, COUNT(*) AS orders FROM shop.orders GROUP BY city\"}"),
  VIEW_QUERY("view.query", "SELECT city, COUNT(*) AS orders FROM shop.orders GROUP BY city"),
  VIEW_KEY("view.key", "[city]"),
  PUBLISH("publish", "{max-dead-share: 1%}"),
  PUBLISH_DEAD_SHARE("publish.max-dead-share", "1%"),
  NULL_SHARE("publish.max-null-share", "{amount: 0%, city: 5%}"),
  ROW_COUNT("publish.row-count", "{min: 0.2, max: 5}"),
  ROW_COUNT_MIN("publish.row-count.min", "0.2"),
  ROW_COUNT_MAX("publish.row-count.max", "5"),
  FRESHNESS("publish.freshness", "15m"),
  MIN_RECORDS("publish.min-records", "1000", "1"),
  LATE("late", "{policy: apply}"),
  LATE_POLICY("late.policy", "apply", "apply"),
  LATE_TOPIC("late.topic", "orders.repair"),
  DEAD_LETTERS("dead-letters", "{topic: orders.dead}"),
  DEAD_LETTER_TOPIC("dead-letters.topic", "orders.dead"),
  MAX_DEAD_SHARE("dead-letters.max-share", "5%", "0.5"),
  TABLE("table", "{name: shop.orders}"),
  TABLE_NAME("table.name", "shop.orders"),
  PARTITION_BY("table.partition-by", "[\"day(updated_at)\", \"bucket(16, order_id)\"]"),
  SORT_BY("table.sort-by", "[city, updated_at desc]"),
  FORMAT_VERSION("table.format-version", "3"),
  TABLE_PROPERTIES("table.properties", "{write.parquet.compression-codec: snappy}"),
  TABLES("tables", "[{topics: [orders], table: {name: shop.orders}}]"),
  MAX_TABLES("max-tables", "2000", "1000"),
  CATALOG("catalog", "{type: rest, uri: \"${CATALOG_URI}\"}"),
  MAINTENANCE("maintenance", "{keep-snapshots: 5d}"),
  KEEP_SNAPSHOTS("maintenance.keep-snapshots", "5d"),
  MAX_METADATA_SIZE("maintenance.max-metadata-size", "1MB"),
  TARGET_FILE_SIZE("maintenance.target-file-size", "512MB"),
  MAINTENANCE_INTERVAL("maintenance.interval", "5m"),
  ORPHAN_AGE("maintenance.orphan-age", "7d", "3d"),
  CHECKPOINT_INTERVAL("checkpoint-interval", "1m", "1m"),
  FLINK("flink", "{parallelism.default: 4}");

  private final String path;
  private final String example;
  private final @Nullable String defaultText;

  Option(String path, String example) {
    this(path, example, null);
  }

  Option(String path, String example, @Nullable String defaultText) {
    this.path = path;
    this.example = example;
    this.defaultText = defaultText;
  }

  /** The options directly in the block at this path, by name; the empty path is the file. */
  public static Map<String, Option> in(String block) {
    Map<String, Option> children = new LinkedHashMap<>();
    for (Option option : values()) {
      if (option.block().equals(block)) {
        children.put(option.key(), option);
      }
    }
    return children;
  }

  public String path() {
    return path;
  }

  public String key() {
    return path.substring(path.lastIndexOf('.') + 1);
  }

  public String block() {
    return path.substring(0, Math.max(0, path.lastIndexOf('.')));
  }

  boolean isWithin(Option other) {
    return this == other || path.startsWith(other.path + ".");
  }

  public Optional<String> defaultText() {
    return Optional.ofNullable(defaultText);
  }

  /** A suggestion that shows the right form. */
  public String example() {
    return "for example: " + key() + ": " + example;
  }
}
