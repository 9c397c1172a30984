package io.tidewater.cli.init;

import io.tidewater.cli.testing.Json;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A random source table, and its changes in one of the forms that reach Kafka. */
final class SourceModel {
  /** Each written row has a number of its own in this field. */
  static final String SERIAL = "serial";

  private static final List<String> REFERENCES =
      List.of("user_id", "session_id", "account_id", "order_id", "product_id");
  private static final List<List<String>> KEYS =
      List.of(
          List.of("id"),
          List.of("sku"),
          List.of("tenant_id", "id"),
          List.of("invoice_id", "line_no"));
  private static final List<String> EXTRAS =
      List.of("_deleted", "_pos", "_extra", "_kafka_offset", "schema", "payload", "seq", "version");

  enum Form {
    PLAIN,
    ENVELOPE,
    FLATTENED
  }

  final Form form;
  final boolean hasKafkaKeys;
  final List<String> key;

  private final Random random;
  private final boolean wrapped;
  private final boolean logsOldRows;
  private final boolean hasOp;
  private final boolean hasTombstones;
  private final List<String> references;
  private final String extra;
  private final Map<Object, Map<String, Object>> table = new LinkedHashMap<>();
  private final List<String> lines = new ArrayList<>();
  private int serial;
  private int position;

  SourceModel(Random random) {
    this.random = random;
    form = pick(List.of(Form.values()));
    key = form == Form.PLAIN || random.nextInt(3) == 0 ? List.of() : pick(KEYS);
    hasKafkaKeys = random.nextBoolean();
    wrapped = random.nextBoolean();
    logsOldRows = random.nextBoolean();
    hasOp = random.nextBoolean();
    hasTombstones = hasKafkaKeys && random.nextBoolean();
    references =
        random
            .ints(1 + random.nextInt(2), 0, REFERENCES.size())
            .distinct()
            .mapToObj(REFERENCES::get)
            .toList();
    extra = pick(EXTRAS);
    for (int left = 8 + random.nextInt(30); left > 0; left--) {
      change();
    }
  }

  String sample() {
    return String.join("\n", lines);
  }

  /** The numbers of the rows that the source has in the end. */
  Set<Integer> rows() {
    return table.values().stream()
        .map(row -> (Integer) row.get(SERIAL))
        .collect(Collectors.toSet());
  }

  private void change() {
    Map<String, Object> row = new LinkedHashMap<>();
    key.forEach(field -> row.put(field, 1 + random.nextInt(key.size() == 1 ? 6 : 3)));
    Object id = key.isEmpty() ? serial : List.copyOf(row.values());
    references.forEach(field -> row.put(field, 1 + random.nextInt(3)));
    row.put(SERIAL, ++serial);
    row.put(extra, extra.equals("seq") ? serial : 1 + random.nextInt(2));
    row.put(
        "price",
        Base64.getEncoder()
            .encodeToString(BigInteger.valueOf(pick(List.of(1250, -2_892_492, 99))).toByteArray()));
    row.put("created_at", (1_700_000_000L + serial) * 1_000_000);
    Map<String, Object> old = table.put(id, row);
    if (old == null) {
      send("c", null, row);
    } else if (random.nextBoolean()) {
      send("u", logsOldRows ? old : null, row);
    } else {
      table.remove(id);
      send("d", logsOldRows ? old : hollow(old), null);
    }
  }

  private Map<String, Object> hollow(Map<String, Object> row) {
    Map<String, Object> hollow = new LinkedHashMap<>(row);
    hollow.replaceAll(
        (field, value) -> key.contains(field) ? value : field.equals("price") ? "AA==" : 0);
    return hollow;
  }

  private void send(
      String op, @Nullable Map<String, Object> before, @Nullable Map<String, Object> after) {
    Map<String, Object> row = after == null ? before : after;
    Map<String, Object> value = new LinkedHashMap<>();
    long time = 1_700_000_000_000L + ++position;
    if (form == Form.ENVELOPE) {
      value.put("before", before);
      value.put("after", after);
      value.put("op", op);
      value.put(
          "source",
          Map.of("connector", "postgresql", "table", "things", "lsn", position, "ts_ms", time));
    } else {
      value.putAll(row);
    }
    if (form == Form.FLATTENED) {
      value.put("__deleted", Boolean.toString(op.equals("d")));
      value.putAll(hasOp ? Map.of("__op", op, "__source_ts_ms", time) : Map.of());
    }
    Map<String, Object> keyFields = new LinkedHashMap<>(row);
    keyFields.keySet().retainAll(form == Form.PLAIN ? references.subList(0, 1) : key);
    String kafkaKey = keyFields.isEmpty() ? null : text(keyFields, row);
    emit(kafkaKey, text(value, row));
    if (op.equals("d") && hasTombstones) {
      emit(kafkaKey, null);
    }
  }

  private void emit(@Nullable String kafkaKey, @Nullable String value) {
    Map<String, String> record = new LinkedHashMap<>();
    record.put("key", kafkaKey);
    record.put("value", value);
    lines.add(hasKafkaKeys ? Json.text(record) : value);
  }

  private String text(Map<String, Object> value, Map<String, Object> row) {
    return Json.text(wrapped ? Map.of("schema", schema("", value, row), "payload", value) : value);
  }

  private Map<String, Object> schema(
      String field, @Nullable Object value, Map<String, Object> row) {
    Map<String, Object> schema =
        new LinkedHashMap<>(Map.of("field", field, "optional", !key.contains(field)));
    if (value == null || value instanceof Map) {
      Map<?, ?> fields = value == null ? row : (Map<?, ?>) value;
      schema.put("type", "struct");
      schema.put(
          "fields",
          fields.keySet().stream()
              .map(name -> schema((String) name, fields.get(name), row))
              .toList());
    } else if (field.equals("price")) {
      schema.putAll(
          Map.of(
              "type",
              "bytes",
              "name",
              "org.apache.kafka.connect.data.Decimal",
              "parameters",
              Map.of("scale", "2")));
    } else {
      schema.put("type", value instanceof String ? "string" : "int64");
      schema.putAll(
          field.equals("created_at")
              ? Map.of("name", "io.debezium.time.MicroTimestamp")
              : Map.of());
    }
    return schema;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
