package io.tidewater.operators.format.internal.changelog;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.format.internal.values.ObjectFields;
import io.tidewater.operators.format.internal.values.PayloadParser;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Knows the records of one tool. An instance serves one thread. */
public interface EntryReader {
  /**
   * The short, fixed word for a record that changes no row, such as a heartbeat; else null.
   *
   * @throws BadValueException if it is not this tool's
   */
  @Nullable String otherKindOf(ObjectFields envelope) throws BadValueException;

  /** Reads a record that has no {@linkplain #otherKindOf other kind}, straight after that call. */
  LogEntry read(ObjectFields envelope, KafkaRecord record) throws BadValueException;

  /** The fields of the primary key; empty if the record does not tell them. */
  List<String> keyFieldsOf(ObjectFields envelope, KafkaRecord record) throws BadValueException;

  /** The texts in a field that lists the columns of a key. */
  static List<String> namesIn(ObjectFields envelope, String field, PayloadParser parser)
      throws BadValueException {
    int maxColumns = 1000;
    return envelope.elementsOf(field, maxColumns, parser).stream()
        .map(name -> Objects.requireNonNullElse(name.text(), ""))
        .toList();
  }
}
