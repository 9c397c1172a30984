package io.tidewater.jobs.unchanged;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.Computation;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.debezium.ChangeOutline;
import io.tidewater.streams.internal.table.IcebergTypes;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Keeps expressions from taking a null that stands for an unchanged value for a real one. */
final class ExpressionInputs {
  private final ChangeOutliner outlines;

  /** The fields on which the filter depends. */
  private final Set<String> ofFilter;

  /**
   * By field, the unstored columns that can arrive so. The table has no earlier value to judge by.
   */
  private final Map<String, String> unstored = new LinkedHashMap<>();

  ExpressionInputs(RowShape shape, ToastEstimate outOfLine, ChangeOutliner outlines) {
    Computation computation = shape.computation();
    Set<String> filterInputs = computation.filterInputs();
    this.outlines = outlines;
    this.ofFilter =
        shape.readColumns().stream()
            .filter(column -> filterInputs.contains(column.name()))
            .map(ChangeTopics::fieldOf)
            .collect(Collectors.toSet());
    for (Column column : computation.unstored()) {
      String name = column.name();
      if (computation.reads(name)
          && !computation.computes(name)
          && outOfLine.isWatched(NestedField.optional(0, name, IcebergTypes.of(column.type())))) {
        unstored.put(ChangeTopics.fieldOf(column), name);
      }
    }
  }

  /** Those of these nulls that may have made the filter fail. */
  Set<String> readByFilter(Set<String> nulls) {
    return nulls.stream().filter(ofFilter::contains).collect(Collectors.toCollection(TreeSet::new));
  }

  /** Null unless the record is an update with such a null in an unstored column. */
  Decoded.@Nullable Dead refusal(KafkaRecord record, DecoderContext around)
      throws UnavailableException {
    ChangeOutline change = unstored.isEmpty() ? null : outlines.of(record);
    if (change == null
        || !change.isPostgres()
        || !(change.isUpdate() || record.changesKey())
        || change.isDelete()
        || change.before().hasMoreThan(around.keyFields(record))) {
      return null;
    }
    return change.after().ofKind(ChangeOutline.Kind.NULL).stream()
        .map(unstored::get)
        .filter(Objects::nonNull)
        .findFirst()
        .map(
            name ->
                new Decoded.Dead(
                    name
                        + ": it is null, as an unchanged large value would be, and the table has no earlier value to tell by; remove store: false, or set REPLICA IDENTITY FULL on the source table"))
        .orElse(null);
  }
}
