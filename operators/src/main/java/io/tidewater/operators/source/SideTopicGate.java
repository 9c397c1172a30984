package io.tidewater.operators.source;

import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.side.SideOwner;
import java.io.Serializable;

/** Holds a side topic's records back, in their order, until their time has come. */
public interface SideTopicGate extends Serializable {

  /** Starts a check for one thread. */
  Check open();

  /** Whose records to take. The others are ignored, and never wait. */
  default SideOwner owner() {
    return SideOwner.OF_ALL;
  }

  /** Asked about a record again and again, until it says yes. */
  interface Check extends AutoCloseable {
    boolean admits(KafkaRecord source);

    @Override
    void close();
  }
}
