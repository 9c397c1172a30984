package io.tidewater.jobs.pipeline;

import io.tidewater.jobs.pipeline.Columns.Reference;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads what makes a record a row: its event time, key, order and deletes. */
record RowsReader(Options options, Columns columns) {
  // The tombstone table has this column beside the key and order columns.
  private static final String DELETED_AT = "_deleted_at";
  private static final Set<ColumnType> TIMESTAMPS =
      Set.of(Simple.TIMESTAMP, Simple.TIMESTAMPTZ, Simple.TIMESTAMP_NS, Simple.TIMESTAMPTZ_NS);

  RowShape read(Pipeline.Job job, RowShape.UnknownFields unknownFields) {
    boolean upsert = job == Pipeline.Job.UPSERT;
    Optional<Reference> eventTime = eventTime();
    List<Value> keyItems =
        upsert
            ? options.requireFilled(Option.KEY).map(Value::items).orElse(List.of())
            : options.items(Option.DEDUPE_BY);
    List<Reference> key = columns.findAll(keyItems, upsert ? Option.KEY : Option.DEDUPE_BY);
    key.forEach(RowsReader::checkKey);
    key.forEach(RowsReader::checkTombstoneName);

    List<Value> orderItems = upsert ? options.items(Option.ORDER_BY) : List.of();
    List<Reference> order =
        orderItems.isEmpty() && !keyItems.isEmpty()
            ? eventTime.stream().toList()
            : columns.findAll(orderItems, Option.ORDER_BY);
    order.forEach(RowsReader::checkOrder);

    boolean nullValuesDelete =
        upsert
            && order.size() >= Math.max(1, orderItems.size())
            && order.stream().allMatch(Reference::isKafkaColumn);
    RowShape.KeyFormat keyFormat = keyFormat(key.size());
    if (nullValuesDelete && key.size() > 1 && keyFormat == RowShape.KeyFormat.STRING) {
      options
          .stated(Option.KEY_FORMAT)
          .orElseThrow()
          .reject(
              "is string, but a null value must give several key columns from its Kafka key",
              "use key-format: json, with Kafka keys that are JSON objects");
    }
    return new RowShape(
        columns.all(),
        unknownFields,
        eventTime.map(Reference::name).orElse(""),
        key.stream().map(Reference::name).toList(),
        order.stream().map(Reference::name).toList(),
        Set.of(),
        upsert ? new RowShape.Deletes(keyFormat, deleteWhen()) : null);
  }

  private Optional<Reference> eventTime() {
    Optional<Reference> found =
        options
            .requireFilled(Option.EVENT_TIME_COLUMN)
            .flatMap(value -> columns.find(value, Option.EVENT_TIME_COLUMN));
    if (found.isPresent() && !TIMESTAMPS.contains(found.get().column().type())) {
      found
          .get()
          .rejectType(
              "but an event time must be a timestamp",
              "make it a timestamptz, or use _kafka_timestamp");
      return Optional.empty();
    }
    return found;
  }

  static void checkKey(Reference key) {
    ColumnType type = key.column().type();
    if (key.isKafkaColumn()) {
      key.at().rejectText("is a Kafka column, which cannot be a key", "name one of your columns");
    } else if (key.type().isNestedType()) {
      key.rejectType("which cannot be a key", "lift a field out of it with from:, and name that");
    } else if (type == Simple.FLOAT || type == Simple.DOUBLE) {
      key.rejectType("which cannot be a key", "use an exact type, such as long or decimal(12,2)");
    }
  }

  private static void checkOrder(Reference order) {
    if (order.type().isNestedType()) {
      order.rejectType("which has no order", "lift a field out of it with from:, and name that");
    }
    if (order.column().equals(SystemColumns.OFFSET)) {
      order
          .at()
          .advise(
              "_kafka_offset orders records only within one partition of one topic",
              "make sure that all records of a key go to one partition, or order by a column");
    }
    checkTombstoneName(order);
  }

  static void checkTombstoneName(Reference reference) {
    if (reference.name().equalsIgnoreCase(DELETED_AT)) {
      reference
          .at()
          .rejectText(
              "cannot key or order rows, as the table of tombstones has a column of that name",
              "name the column otherwise, and read the field with from: " + DELETED_AT);
    }
  }

  private RowShape.KeyFormat keyFormat(int keyColumns) {
    String word =
        options
            .choice(Option.KEY_FORMAT, List.of("string", "json"), List.of("avro"))
            .orElse(keyColumns > 1 ? "json" : "string");
    return word.equals("string") ? RowShape.KeyFormat.STRING : RowShape.KeyFormat.JSON;
  }

  private RowShape.@Nullable DeleteWhen deleteWhen() {
    if (options.stated(Option.DELETE_WHEN).filter(value -> !value.isBlank()).isEmpty()) {
      return null;
    }
    return new RowShape.DeleteWhen(
        options.require(Option.DELETE_FIELD).map(FieldPath::read).orElse(List.of()),
        options
            .require(Option.DELETE_EQUALS)
            .flatMap(value -> value.text(Option.DELETE_EQUALS.example()))
            .orElse(""));
  }
}
