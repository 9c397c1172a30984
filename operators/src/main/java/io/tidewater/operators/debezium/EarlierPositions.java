package io.tidewater.operators.debezium;

import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.UnavailableException;
import java.io.Serializable;

/** Tells a reader which positions a partition had before the reader started on it. */
public interface EarlierPositions extends Serializable {
  /** For a job that keeps none. */
  EarlierPositions NONE = record -> new Highest("", "");

  /** The highest position of a snapshot row, and of a change. Either is empty if there is none. */
  record Highest(String snapshot, String change) {}

  /** Of the records before this one in its partition. It is asked seldom, and may take long. */
  Highest before(KafkaRecord record) throws UnavailableException;
}
