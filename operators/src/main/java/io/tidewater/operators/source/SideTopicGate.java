package io.tidewater.operators.source;

import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.side.SideOwner;
import java.io.Serializable;

/**
 * Decides when a side topic's record may be read. While a record waits, so do the later ones of its
 * partition.
 */
public interface SideTopicGate extends Serializable {

  /** Starts a check for one thread. */
  Check open();

  /** Whose records to take. The others are ignored, and never wait. */
  default SideOwner owner() {
    return SideOwner.OF_ALL;
  }

  /** Is asked about a waiting record once a second, until it admits the record. */
  interface Check extends AutoCloseable {
    boolean admits(KafkaRecord source);

    @Override
    void close();
  }
}
