package io.tidewater.sinks;

import io.tidewater.sinks.progress.Advance;
import java.io.IOException;
import java.io.Serializable;

/** Where a sink's writers send each {@link Change.Patch} that they cannot complete. */
public interface Rejections extends Serializable {
  /** Starts the rejections of one writer. */
  Writer open();

  /** For use by one thread. */
  interface Writer extends AutoCloseable {
    /** Takes the receipt of a patch whose key has no previous version. */
    void reject(byte[] receipt) throws IOException;

    /**
     * Makes all so far durable, before a checkpoint. The result is stored with that checkpoint's
     * rows.
     */
    Advance flush() throws IOException;

    @Override
    void close();
  }
}
