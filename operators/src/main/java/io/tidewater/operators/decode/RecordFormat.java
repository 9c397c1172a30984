package io.tidewater.operators.decode;

import java.io.Serializable;
import java.util.List;
import org.apache.flink.table.types.logical.RowType;

/** A way of reading records. It travels with the job graph, and makes a decoder for each reader. */
public interface RecordFormat extends Serializable {

  /** The type of the rows that the decoders produce. */
  RowType rowType();

  /**
   * The names in the paths that columns are read from. The log shows these and the columns' own
   * names in the reasons of dead letters, and hides all others, which may be data.
   */
  default List<String> sourceFields() {
    return List.of();
  }

  /** Makes a decoder for use by one thread. */
  Decoder newDecoder();

  /** Decodes records. */
  interface Decoder {
    /** Never throws, whatever the bytes: a bad record gives {@link Decoded.Dead}. */
    Decoded decode(KafkaRecord record);
  }
}
