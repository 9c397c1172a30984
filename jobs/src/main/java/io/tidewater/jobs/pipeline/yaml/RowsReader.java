package io.tidewater.jobs.pipeline.yaml;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.columns.Columns;
import io.tidewater.jobs.pipeline.yaml.columns.Columns.Reference;
import io.tidewater.jobs.pipeline.yaml.columns.FieldPath;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.Privacy;
import io.tidewater.operators.decode.RecordPart;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.format.internal.rules.HollowDeletes;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what makes a record a row: its event time, key, order and deletes. */
record RowsReader(
    Options options, Columns columns, Pipeline.Format format, RowShape.KeyFormat keyFormat) {
  // The tombstone table has this column beside the key and order columns.
  private static final String DELETED_AT = "_deleted_at";
  private static final Set<ColumnType> TIMESTAMPS =
      Set.of(Simple.TIMESTAMP, Simple.TIMESTAMPTZ, Simple.TIMESTAMP_NS, Simple.TIMESTAMPTZ_NS);

  /** The options of a job whose records change keys. */
  private record Keyed(Option key, Option orderBy, Option deleteWhen, Option field, Option value) {
    static final Keyed UPSERT =
        new Keyed(
            Option.KEY,
            Option.ORDER_BY,
            Option.DELETE_WHEN,
            Option.DELETE_FIELD,
            Option.DELETE_EQUALS);
    static final Keyed HISTORY =
        new Keyed(
            Option.HISTORY_KEY,
            Option.HISTORY_ORDER_BY,
            Option.HISTORY_DELETE_WHEN,
            Option.HISTORY_DELETE_FIELD,
            Option.HISTORY_DELETE_EQUALS);
  }

  /** The fields are those of the Kafka key, if the file names no key and they are known. */
  RowShape read(
      JobBlock job, List<String> keyFields, RowShape.UnknownFields unknownFields, Privacy privacy) {
    boolean history = job.keepsEveryChange();
    boolean deletes = job.changesKeys();
    Keyed block = history ? Keyed.HISTORY : Keyed.UPSERT;
    Optional<Reference> eventTime = eventTime();

    InferredKeyReader inferred = new InferredKeyReader(options, format);
    boolean isInferred = inferred.isLeftOut(job);
    List<Value> keyItems =
        isInferred
            ? inferred.items(job, keyFields, columns)
            : deletes
                ? options.requireFilled(block.key).map(Value::items).orElse(List.of())
                : options.items(Option.DEDUPE_BY);
    List<Reference> key = columns.findAll(keyItems, deletes ? block.key : Option.DEDUPE_BY);
    key.forEach(deletes ? this::checkKey : RowsReader::checkEventIdentity);
    key.forEach(RowsReader::checkTombstoneName);

    List<Value> orderItems = deletes ? options.items(block.orderBy) : List.of();
    List<Reference> order =
        orderItems.isEmpty() && (isInferred || !keyItems.isEmpty())
            ? (deletes && format.isChangeLog()
                    ? implied(block.orderBy, SystemColumns.SOURCE_POSITION)
                    : eventTime)
                .stream().toList()
            : columns.findAll(orderItems, block.orderBy);
    if (history && !format.isChangeLog()) {
      // So every change needs an event time. A database's delete has its commit time instead.
      Set<String> named = new HashSet<>();
      order =
          Stream.concat(eventTime.stream(), order.stream())
              .filter(column -> named.add(column.name()))
              .toList();
    }
    order.forEach(this::checkOrder);

    boolean nullValuesDelete =
        deletes
            && order.size() >= Math.max(1, orderItems.size())
            && order.stream().allMatch(Reference::isKafkaColumn);

    if (nullValuesDelete
        && key.size() > 1
        && keyFormat == RowShape.KeyFormat.STRING
        && key.stream().anyMatch(each -> each.column().part() == RecordPart.VALUE)) {
      options
          .stated(Option.KEY_FORMAT)
          .orElseGet(() -> options.implied(Option.KEY_FORMAT, "string"))
          .reject(
              "is string, but a null value must give several key columns from its Kafka key",
              "use key-format: json, with Kafka keys that are JSON objects");
    }
    RowShape shape =
        new RowShape(
            columns.all(),
            unknownFields,
            eventTime.map(Reference::name).orElse(""),
            key.stream().map(Reference::name).toList(),
            order.stream().map(Reference::name).toList(),
            columns.required(),
            deletes ? new RowShape.Deletes(keyFormat, deleteWhen(block), history) : null,
            privacy,
            new ChangeLogReader(options, columns).read(format, job, order));
    List<String> unfit = HollowDeletes.unfitOrder(shape);
    order.stream()
        .filter(column -> unfit.contains(column.name()))
        .forEach(
            column ->
                column
                    .at()
                    .advise(
                        "a delete that Debezium has flattened has only an old value or a zero in this column, so no new table can be ordered by it",
                        history
                            ? "take the event time from __source_ts_ms or _kafka_timestamp"
                            : "write upsert.order-by: [_kafka_offset]"));
    return shape;
  }

  private Optional<Reference> implied(Option option, Column column) {
    return columns.find(options.implied(option, column.name()), option);
  }

  private Optional<Reference> eventTime() {
    if (format.isChangeLog() && options.stated(Option.EVENT_TIME_COLUMN).isEmpty()) {
      return implied(Option.EVENT_TIME_COLUMN, SystemColumns.SOURCE_TIMESTAMP);
    }
    Optional<Reference> found =
        options
            .requireFilled(Option.EVENT_TIME_COLUMN)
            .flatMap(value -> columns.find(value, Option.EVENT_TIME_COLUMN));
    if (found.isPresent()
        && found.get().typed()
        && !TIMESTAMPS.contains(found.get().column().type())) {
      found
          .get()
          .rejectType(
              "but an event time must be a timestamp",
              "make it a timestamptz, or use _kafka_timestamp");
      return Optional.empty();
    }
    return found;
  }

  private void checkKey(Reference key) {
    if (columns.isImplicit(key.name()) && !key.isKafkaColumn()) {
      key.at()
          .rejectText(
              "describes a change, not a row, and cannot be a key", "name one of your columns");
    } else if (format.isChangeLog() && key.column().part() != RecordPart.VALUE) {
      key.at()
          .rejectText(
              "is not read from the row, so it cannot key a change log",
              "read it from the row's own field");
    } else {
      checkEventIdentity(key);
    }
  }

  static void checkEventIdentity(Reference key) {
    ColumnType type = key.column().type();
    if (key.isKafkaColumn()) {
      key.at().rejectText("is a Kafka column, which cannot be a key", "name one of your columns");
    } else if (key.isNested()) {
      key.rejectType("which cannot be a key", "lift a field out of it with from:, and name that");
    } else if (type == Simple.FLOAT || type == Simple.DOUBLE) {
      key.rejectType("which cannot be a key", "use an exact type, such as long or decimal(12,2)");
    }
  }

  private void checkOrder(Reference order) {
    if (order.column().options().tokenized()) {
      order.at().rejectText("is tokenised, and tokens have no order", "order by another column");
    }
    if (order.isNested()) {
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
              "cannot key or order rows, as the table of delete markers has a column of that name",
              "rename the column, and read the field with from: " + DELETED_AT);
    }
  }

  private RowShape.@Nullable DeleteWhen deleteWhen(Keyed block) {
    if (options.filled(block.deleteWhen).isEmpty()) {
      return null;
    }
    return new RowShape.DeleteWhen(
        options.require(block.field).map(FieldPath::read).orElse(List.of()),
        options
            .require(block.value)
            .flatMap(value -> value.text(block.value.example()))
            .orElse(""));
  }
}
