package io.tidewater.jobs.unchanged;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.debezium.ChangeOutline;
import io.tidewater.operators.format.internal.debezium.ChangeOutline.Fields;
import io.tidewater.operators.format.internal.debezium.OutlineReader;
import io.tidewater.operators.format.internal.select.RecordMatcher;
import io.tidewater.operators.format.internal.values.JsonPayload;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Outlines a pipeline's records. For use by one thread. */
final class ChangeOutliner {
  private final Encoding.Reader values;
  private final Encoding.Reader keys;
  private final OutlineReader reader;
  private final RecordMatcher matcher;
  private final List<String> keyFields;

  ChangeOutliner(ChangeTopics topics) {
    this.values = topics.values().newReader();
    this.keys = topics.keys().newReader();
    this.matcher = topics.selection().newMatcher(values);
    this.reader = new OutlineReader(topics.log());
    this.keyFields = topics.keyColumns().stream().map(ChangeTopics::fieldOf).toList();
  }

  /** Whether the record is of a source table that the pipeline does not take. */
  boolean isOfOthers(KafkaRecord record) throws UnavailableException {
    return matcher.isOfOthers(record);
  }

  /** Null if the record is no change of one of the table's rows, or cannot be read. */
  @Nullable ChangeOutline of(KafkaRecord record) throws UnavailableException {
    byte[] value = record.value();
    try {
      return value == null || isOfOthers(record)
          ? null
          : reader.read(values.readValue(value, record));
    } catch (BadValueException e) {
      return null;
    }
  }

  /** The fields of the record's Kafka key, which are the table's primary key. Empty if unknown. */
  Set<String> primaryKey(KafkaRecord record) throws UnavailableException {
    byte[] key = record.key();
    try {
      return key == null ? Set.of() : reader.fields(keys.readKey(key, record)).byName().keySet();
    } catch (BadValueException e) {
      return Set.of();
    }
  }

  /** The fields in the text of {@code _extra}. */
  Fields ofExtra(byte[] json) {
    try {
      return reader.fields(JsonPayload.of(json));
    } catch (BadValueException e) {
      return Fields.NONE;
    }
  }

  /** The fields of the pipeline's key. */
  List<String> keyFields() {
    return keyFields;
  }

  /** A text that the changes of one row share. Null if the change lacks a key column. */
  @Nullable String keyOf(ChangeOutline change) {
    StringJoiner key = new StringJoiner(",");
    for (String field : keyFields) {
      ChangeOutline.Value value = change.row().byName().get(field);
      if (value == null || value.kind() == ChangeOutline.Kind.NULL) {
        return null;
      }
      key.add(value.text());
    }
    return key.toString();
  }
}
