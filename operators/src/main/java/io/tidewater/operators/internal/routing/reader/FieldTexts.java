package io.tidewater.operators.internal.routing.reader;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordField;
import io.tidewater.operators.decode.UnavailableException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** One field's texts in some records, indexed so that each route finds its own without a search. */
final class FieldTexts {
  private final @Nullable String[] texts;
  private final Map<String, BitSet> byText = new HashMap<>();

  /** The records that have no value, or could not be read. They are left to the decoders. */
  private final BitSet unknown = new BitSet();

  FieldTexts(List<ConsumerRecord<byte[], byte[]>> records, RecordField.Reader reader) {
    texts = new String[records.size()];
    for (int index = 0; index < texts.length; index++) {
      try {
        lookUp(index, records.get(index), reader);
      } catch (BadValueException unreadable) {
        unknown.set(index);
      } catch (UnavailableException e) {
        // Each of the others might wait for the registry as long.
        unknown.set(index, texts.length);
        break;
      }
    }
  }

  /** The indexes of all records but those that are sure to have another text. */
  BitSet mayHave(String text, boolean isChangeLog) {
    BitSet found = (BitSet) unknown.clone();
    BitSet sure = byText.get(text);
    if (sure != null) {
      found.or(sure);
    }
    if (isChangeLog && texts.length > 0) {
      // A tombstone has no field, so the record before it must be seen. After the last, anything
      // may come.
      found.or(unknown.get(1, texts.length));
      found.set(texts.length - 1);
    }
    return found;
  }

  /** Null if the record at this index lacks the field, or its text is not known. */
  @Nullable String at(int index) {
    return texts[index];
  }

  boolean isUnknown(int index) {
    return unknown.get(index);
  }

  private void lookUp(int index, ConsumerRecord<byte[], byte[]> record, RecordField.Reader reader)
      throws BadValueException, UnavailableException {
    if (record.value() == null) {
      unknown.set(index);
      return;
    }
    String text = reader.textIn(KafkaRecord.of(record, 0, null));
    texts[index] = text;
    if (text != null) {
      byText.computeIfAbsent(text, unused -> new BitSet()).set(index);
    }
  }
}
