package io.tidewater.operators.format.internal.recognition;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RecordPart;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.format.internal.values.PayloadParser;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Refuses an envelope that was read as a row. Its columns would be null without an error, or hold
 * the envelope's own {@code id} or {@code type}. For use by one thread.
 */
public final class EnvelopeGuard {
  private final PayloadParser parser = new PayloadParser();

  /** The columns that no envelope could fill. One value in them shows that a record is a row. */
  private final int[] witnesses;

  private final List<String> fields;

  public EnvelopeGuard(RowShape shape) {
    List<Column> columns = shape.columns();
    Predicate<Column> isRead =
        column -> column.part() == RecordPart.VALUE && !shape.computation().computes(column.name());
    this.witnesses =
        shape.changeLog() != null || readsEnvelopes(shape)
            ? new int[0]
            : IntStream.range(0, columns.size())
                .filter(
                    i ->
                        isRead.test(columns.get(i))
                            && !KnownEnvelope.OTHER_FIELDS.contains(fieldOf(columns.get(i))))
                .toArray();
    this.fields = IntStream.of(witnesses).mapToObj(i -> fieldOf(columns.get(i))).toList();
  }

  /**
   * Whether a column reads a field in which envelopes keep their rows, so that one may be meant.
   */
  public static boolean readsEnvelopes(RowShape shape) {
    return shape.readColumns().stream()
        .anyMatch(
            column -> KnownEnvelope.ROW_FIELDS.contains(fieldOf(column).replaceFirst("\\..*", "")));
  }

  /** Takes a value, and its row, which begins with the shape's columns. */
  public void check(RowData row, @Nullable Payload value) throws BadValueException {
    for (int position : witnesses) {
      if (!row.isNullAt(position)) {
        return;
      }
    }
    if (witnesses.length > 0
        && value != null
        && FieldOutline.of(value, parser).filter(this::hidesRow).isPresent()) {
      throw new BadValueException(
          "the columns' fields are in an envelope, and not at the top of the record");
    }
  }

  private boolean hidesRow(FieldOutline value) {
    if (!value.isWrapper() && KnownEnvelope.of(value).isEmpty()) {
      return false;
    }
    return KnownEnvelope.ROW_FIELDS.stream()
        .map(value::get)
        .anyMatch(inner -> fields.stream().anyMatch(inner::hasInAnyCase) || hidesRow(inner));
  }

  private static String fieldOf(Column column) {
    return column.from().get(0).toLowerCase(Locale.ROOT);
  }
}
