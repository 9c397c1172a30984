package io.tidewater.sinks.internal.parquet;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesInput;

/** Bytes in Parquet's order, which is little-endian, in an array that grows. */
final class PlainBuffer {
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** A long can be read or written at any place, up to the end. */
  private static final int PADDING = Long.BYTES;

  private final int usualLimit;
  private byte[] bytes = new byte[PADDING];
  private int size;

  /** Past this size it takes only the room that it needs, and only until it is cleared. */
  PlainBuffer(int usualLimit) {
    this.usualLimit = usualLimit;
  }

  /** It holds until the next write. */
  byte[] array() {
    return bytes;
  }

  int size() {
    return size;
  }

  int intAt(int at) {
    return (int) INTS.get(bytes, at);
  }

  long longAt(int at) {
    return (long) LONGS.get(bytes, at);
  }

  /** Adds this many of the value's low bytes. */
  void put(long value, int length) {
    int at = extend(length);
    LONGS.set(bytes, at, value);
  }

  void put(byte[] source, int from, int length) {
    int at = extend(length);
    System.arraycopy(source, from, bytes, at, length);
  }

  /** Adds bytes for the caller to fill, and returns where they start. */
  int extend(int length) {
    int at = size;
    if (length > bytes.length - PADDING - at) {
      grow(Math.addExact(at + PADDING, length));
    }
    size = at + length;
    return at;
  }

  /** A view of the first bytes. */
  BytesInput first(int length) {
    return BytesInput.from(bytes, 0, length);
  }

  BytesInput all() {
    return first(size);
  }

  void clear() {
    size = 0;
    if (bytes.length > usualLimit) {
      release();
    }
  }

  void release() {
    size = 0;
    bytes = new byte[PADDING];
  }

  private void grow(int needed) {
    bytes = Arrays.copyOf(bytes, Math.max(needed, (int) Math.min(usualLimit, needed * 3L / 2)));
  }
}
