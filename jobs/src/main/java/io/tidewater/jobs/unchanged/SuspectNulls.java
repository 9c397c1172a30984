package io.tidewater.jobs.unchanged;

import io.tidewater.jobs.unchanged.ToastEstimate.Unchanged;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.format.internal.debezium.ChangeOutline;
import io.tidewater.operators.format.internal.debezium.ChangeOutline.Kind;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;

/** Picks out the nulls in a change that could stand for an unchanged value. For one thread. */
final class SuspectNulls {
  /** Every reason for such a dead letter has these words. */
  static final String WORDS = "a large value that is unchanged arrives as null too";

  private final ChangeTopics topics;
  private final ToastEstimate outOfLine;

  /** The watched columns met so far, by field. */
  private final Map<String, NestedField> columns = new LinkedHashMap<>();

  private final Map<NamedRow.Form, int[]> positions = new HashMap<>();

  SuspectNulls(ChangeTopics topics, ToastEstimate outOfLine, Schema known) {
    this.topics = topics;
    this.outOfLine = outOfLine;
    learn(known);
  }

  /** Whether the row has a null in such a place. This is asked of every row, so it is quick. */
  boolean mayBeIn(NamedRow row) {
    int[] watched = positions.get(row.form());
    if (watched == null) {
      learn(row.form().schema);
      watched = columns.keySet().stream().mapToInt(row.form().fields::indexOf).toArray();
      positions.put(row.form(), watched);
    }
    for (int position : watched) {
      if (position < 0 || row.data().isNullAt(position)) {
        return true;
      }
    }
    return row.get(SystemColumns.EXTRA.name()) instanceof StringData extra
        && extra.toString().contains("null");
  }

  /** The fields with such a null. An old row that was logged whole leaves none in doubt. */
  Set<String> in(ChangeOutline change, Collection<String> key) {
    if (!change.isPostgres()
        || !(change.isUpdate() || change.isCreate())
        || change.before().hasMoreThan(key)) {
      return Set.of();
    }
    return change.after().ofKind(Kind.NULL).stream()
        .filter(field -> columns.containsKey(field) || goesToExtra(field))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** The fields of the columns that can have such a null. */
  Set<String> fields() {
    return columns.keySet();
  }

  /** Whether Debezium surely has no marker for the field. */
  boolean lacksMarker(String field) {
    NestedField column = columns.get(field);
    return column != null && outOfLine.wayOf(column) == Unchanged.AS_NULL;
  }

  /** Whether this value of the field shows a type for which Debezium has a marker. */
  boolean showsMarkedType(String field, ChangeOutline.Value value) {
    NestedField column = columns.get(field);
    return column != null
        && column.type().isListType()
        && !UnmarkedArrays.mayInclude(value.text(), column.type().asListType().elementType());
  }

  /** The dead letter for a null in this field. */
  Decoded.Dead refusal(String field, String because) {
    NestedField column = columns.get(field);
    return new Decoded.Dead(
        "%s: it is null, but %s, and %s; set REPLICA IDENTITY FULL on the source table, and have the connector send the row again"
            .formatted(column == null ? field : column.name(), WORDS, because));
  }

  private boolean goesToExtra(String field) {
    RowShape shape = topics.shape();
    return shape.unknownFields() == RowShape.UnknownFields.KEEP
        && Stream.concat(
                shape.readColumns().stream().map(Column::from), shape.privacy().dropped().stream())
            .noneMatch(path -> path.get(0).equalsIgnoreCase(field));
  }

  private void learn(Schema schema) {
    for (NestedField column : schema.columns()) {
      if (outOfLine.wayOf(column) != Unchanged.AS_MARKER
          && columns.putIfAbsent(topics.fieldOf(column.name()), column) == null) {
        positions.clear();
      }
    }
  }
}
