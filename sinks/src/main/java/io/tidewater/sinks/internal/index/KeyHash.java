package io.tidewater.sinks.internal.index;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** A 64-bit hash of an encoded key. File names depend on it: see {@link KeyOwnership}. */
public final class KeyHash {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  private KeyHash() {}

  public static long of(byte[] key) {
    long hash = key.length;
    int at = 0;
    for (; at + Long.BYTES <= key.length; at += Long.BYTES) {
      hash = mix(hash ^ (long) WORDS.get(key, at));
    }
    long rest = 0;
    for (; at < key.length; at++) {
      rest = rest << 8 | (key[at] & 0xFF);
    }
    return mix(mix(hash ^ rest));
  }

  static long mix(long value) {
    long mixed = (value ^ value >>> 32) * GOLDEN_RATIO;
    return mixed ^ mixed >>> 29;
  }
}
