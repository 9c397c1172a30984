package io.tidewater.operators.format.internal.connect;

import java.io.ByteArrayOutputStream;

/** Collects transcoded JSON, which defaults and scales can make far larger than its source. */
final class Output extends ByteArrayOutputStream {
  private final int limit;
  private long written;

  Output(int limit) {
    super(0);
    this.limit = limit;
  }

  @Override
  public synchronized void write(byte[] bytes, int start, int length) {
    written += length;
    if (!isFull()) {
      super.write(bytes, start, length);
    }
  }

  /** Whether more than the limit has been written, counting what was there before a reset. */
  boolean isFull() {
    return written > limit;
  }

  long written() {
    return written;
  }

  int limit() {
    return limit;
  }
}
