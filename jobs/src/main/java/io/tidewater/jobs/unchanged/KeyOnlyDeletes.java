package io.tidewater.jobs.unchanged;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.debezium.ChangeOutline;
import io.tidewater.operators.format.internal.debezium.ChangeOutline.Fields;
import io.tidewater.operators.format.internal.debezium.ChangeOutline.Kind;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a delete that has only the source's primary key, when the pipeline's key or order needs
 * another column. Debezium puts a zero there, which would delete another row or lose to its own.
 */
final class KeyOnlyDeletes {
  private final ChangeOutliner outlines;
  private final List<Column> key;
  private final List<Column> needed;

  KeyOnlyDeletes(ChangeTopics topics, ChangeOutliner outlines) {
    this.outlines = outlines;
    this.key = topics.keyColumns();
    this.needed =
        key.isEmpty()
            ? List.of()
            : Stream.concat(key.stream(), topics.columns(topics.shape().orderBy()).stream())
                .toList();
  }

  /** Null if the delete can be trusted. */
  Decoded.@Nullable Dead refusal(ChangeOutline delete, KafkaRecord record)
      throws UnavailableException {
    Fields before = delete.before();
    for (Column column : needed) {
      String field = ChangeTopics.fieldOf(column);
      if (before.is(field, Kind.ZERO) && isMadeUp(column, before, outlines.primaryKey(record))) {
        return new Decoded.Dead(
            column.name()
                + ": the delete has only the source table's primary key, and a zero in place of this column, which the pipeline's key or order-by names; set REPLICA IDENTITY FULL on the source table, or use its primary key and the default order");
      }
    }
    return null;
  }

  private boolean isMadeUp(Column column, Fields before, Set<String> primaryKey) {
    String field = ChangeTopics.fieldOf(column);
    if (primaryKey.contains(field)) {
      return false;
    }
    // Other columns can hold their defaults, so these zeros are not believed even beside values.
    String text = Objects.requireNonNull(before.byName().get(field)).text();
    boolean isUnlikely = isTime(column) || (key.contains(column) && text.equals("\"\""));
    if (primaryKey.isEmpty()) {
      // Without a Kafka key, the pipeline's key is the best guess at the primary key.
      return isUnlikely || (!key.contains(column) && !before.hasMoreThan(outlines.keyFields()));
    }
    return isUnlikely || !before.hasMoreThan(primaryKey);
  }

  private static boolean isTime(Column column) {
    return column.type() instanceof ColumnType.Simple simple
        && simple.name().startsWith("TIMESTAMP");
  }
}
