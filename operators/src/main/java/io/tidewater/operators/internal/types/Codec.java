package io.tidewater.operators.internal.types;

import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Writes values for the network. Codecs that read each other's bytes must be equal. */
public interface Codec<T> extends Serializable {

  void write(T value, DataOutputView out) throws IOException;

  T read(DataInputView in) throws IOException;

  /** A codec for another thread. */
  default Codec<T> duplicate() {
    return this;
  }
}
