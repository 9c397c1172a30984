package io.tidewater.operators.format.internal.rules;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.UnavailableException;
import java.util.List;
import org.apache.flink.table.data.GenericRowData;

/** Reads key columns from a Kafka key. An instance serves one thread. */
public interface KeyReader {

  /** The key columns in their order, with null for those that the Kafka key does not hold. */
  GenericRowData read(byte[] key, KafkaRecord record)
      throws BadValueException, UnavailableException;

  /** Reads the Kafka key as the UTF-8 text of the only key column. */
  static KeyReader ofText(List<Column> keyColumns) {
    return new TextKeyReader(keyColumns);
  }
}
