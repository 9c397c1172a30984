package io.tidewater.operators.format.internal.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.format.internal.envelope.RecordContent.Origin;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.jspecify.annotations.Nullable;

/**
 * Gives a change the same id each time that it is sent. Tables store these ids, so what goes into
 * them must not change. No private value goes into them in clear.
 */
final class ChangeIdentity {
  private final List<Column> columns;
  private final int[] values;
  private final boolean mayUseKafkaKey;

  ChangeIdentity(RowShape shape) {
    this.columns = shape.rowColumns();
    int extra = shape.unknownFields() == RowShape.UnknownFields.KEEP ? 1 : 0;
    this.values = IntStream.range(0, shape.columns().size() + extra).toArray();
    this.mayUseKafkaKey =
        shape.privacy().dropped().isEmpty()
            && shape.columns().stream().noneMatch(column -> column.options().tokenized());
  }

  /** Whether the record has a Kafka key that is sure not to be private. */
  boolean usesKafkaKey(KafkaRecord record) {
    return mayUseKafkaKey && record.key() != null;
  }

  /**
   * See {@link SystemColumns#SOURCE_CHANGE}.
   *
   * @param sourceRow stands in for the Kafka key, unless that is used
   */
  @Nullable String of(GenericRowData row, String sourceRow, Origin origin, KafkaRecord record) {
    if (origin.table().isEmpty()) {
      return null;
    }
    String hash = hash(row, sourceRow, origin, record);
    // Without their keys rows may be equal, and a snapshot gives them all one position.
    return origin.isSnapshot() && !usesKafkaKey(record)
        ? hash + "@" + record.partition() + "-" + record.offset()
        : hash;
  }

  String hash(GenericRowData row, String sourceRow, Origin origin, KafkaRecord record) {
    StringBuilder text = new StringBuilder(text(row, values));
    append(text, origin.table());
    append(text, origin.op());
    append(text, origin.position());
    append(text, origin.isSnapshot() ? origin.log() : origin.committedAt());
    append(text, usesKafkaKey(record) ? record.key() : sourceRow);
    return UUID.nameUUIDFromBytes(text.toString().getBytes(UTF_8)).toString();
  }

  /** Nulls are left out, so that a column which was added since makes no difference. */
  String text(GenericRowData row, int[] positions) {
    StringBuilder text = new StringBuilder();
    for (int position : positions) {
      if (!row.isNullAt(position)) {
        append(text, columns.get(position).name());
        append(text, row.getField(position));
      }
    }
    return text.toString();
  }

  private static void append(StringBuilder text, @Nullable Object value) {
    if (value instanceof GenericRowData struct) {
      IntStream.range(0, struct.getArity()).forEach(i -> append(text, struct.getField(i)));
    } else if (value instanceof GenericArrayData array) {
      for (Object element : array.toObjectArray()) {
        append(text, element);
      }
    } else if (value instanceof MapData map) {
      append(text, map.keyArray());
      append(text, map.valueArray());
    } else if (value != null) {
      String scalar =
          value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value.toString();
      text.append(scalar.length()).append(':').append(scalar);
    }
    text.append(';');
  }
}
