package io.tidewater.jobs.unchanged;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.sinks.EvolvedRows;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.TableScans;
import io.tidewater.sinks.model.TableColumns;
import io.tidewater.sinks.model.VersionsColumn;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.sinks.progress.TopicPosition;
import io.tidewater.sinks.read.ValueVersions;
import io.tidewater.streams.internal.table.KeyAndOrder;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/** Reads the table that takes a pipeline's decoded rows, as it is or as it was. */
final class StoredRowReader {
  private final ChangeTopics topics;
  private final Schema declared;

  StoredRowReader(ChangeTopics topics, Schema declared) {
    this.topics = topics;
    this.declared = declared;
  }

  /** The pipeline's columns, and then those that the table has gained. */
  Schema columns(Table table) {
    return new EvolvedRows(declared, declared, TableColumns.of(table, declared).known()).columns();
  }

  /** Passes on the rows that may match, with their Kafka coordinates and the wanted columns. */
  void scan(
      Table table, Predicate<NestedField> wanted, Expression filter, Consumer<NamedRow> rows) {
    Schema columns = columns(table);
    NamedRow.Form form = new NamedRow.Form(columns, topics);
    List<String> names =
        columns.columns().stream()
            .filter(
                column -> wanted.test(column) || SystemColumns.TIE_BREAKERS.contains(column.name()))
            .map(NestedField::name)
            .toList();
    new TableScans(table, columns, names).scan(filter, row -> rows.accept(new NamedRow(form, row)));
  }

  /** Where the change is that gave a stored row its value of this field. */
  KafkaCoordinates placeOfValue(Table table, NamedRow row, String field) {
    NestedField stored = VersionsColumn.in(table.schema());
    int position = row.form().fields.indexOf(field);
    if (stored == null || position < 0) {
      return row.place();
    }
    int id = row.form().schema.columns().get(position).fieldId();
    Schema columns =
        new Schema(
            Stream.concat(
                    SystemColumns.TIE_BREAKERS.stream().map(declared.asStruct()::field),
                    Stream.of(stored))
                .toList());
    NamedRow.Form form = new NamedRow.Form(columns, topics);
    var versions =
        new ValueVersions(table.name(), declared, List.of(KeyAndOrder.version(topics.shape())));
    KafkaCoordinates[] place = {row.place()};
    new TableScans(table, columns, columns.columns().stream().map(NestedField::name).toList())
        .scan(
            mayHoldKeyOf(row, table),
            data -> {
              NamedRow other = new NamedRow(form, data);
              if (other.place().equals(row.place())
                  && other.get(stored.name()) instanceof byte[] bytes) {
                byte[] version = versions.ofOlderValues(bytes).get(id);
                place[0] =
                    version == null
                        ? row.place()
                        : KafkaCoordinates.of(versions.decode(version)::get);
              }
            });
    return place[0];
  }

  /** A filter for the files that may hold a row with this one's key. */
  Expression mayHoldKeyOf(NamedRow row, Table table) {
    Expression filter = Expressions.alwaysTrue();
    for (Column column : topics.keyColumns()) {
      Object value = row.get(column.name());
      NestedField own = declared.asStruct().field(column.name());
      String name = table.schema().findColumnName(own.fieldId());
      boolean isNumber =
          own.type().typeId() == Type.TypeID.INTEGER || own.type().typeId() == Type.TypeID.LONG;
      if (value != null && (isNumber || value instanceof StringData) && name.matches("\\w+")) {
        filter =
            Expressions.and(filter, Expressions.equal(name, isNumber ? value : value.toString()));
      }
    }
    return filter;
  }

  /** The offset that the live job had reached in the record's partition; -1 if it had not begun. */
  static long reached(Table table, KafkaRecord record) {
    return reached(TableProgress.of(table, TableProgress.LIVE).topics(), record);
  }

  static long reached(Map<String, TopicPosition> progress, KafkaRecord record) {
    TopicPosition topic = progress.get(record.topic());
    if (topic == null || topic.epoch() < record.epoch()) {
      return -1;
    }
    return topic.epoch() > record.epoch()
        ? Long.MAX_VALUE
        : topic.offsets().getOrDefault(record.partition(), -1L);
  }

  /** The table at its newest snapshot that lacks the record. Null if there is none. */
  static @Nullable Table before(Table table, KafkaRecord record) {
    if (reached(table, record) <= record.offset()) {
      return table;
    }
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(table)) {
      Table earlier = TableScans.asOf(table, snapshot.snapshotId());
      try {
        long reached = reached(earlier, record);
        if (reached >= 0 && reached <= record.offset()) {
          return earlier;
        }
      } catch (TableConflictException e) {
        // Its progress has expired, and so has that of all before it.
        return null;
      }
    }
    return null;
  }
}
