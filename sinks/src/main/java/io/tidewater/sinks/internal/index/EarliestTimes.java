package io.tidewater.sinks.internal.index;

import java.nio.ByteBuffer;
import java.nio.file.Path;

/** The earliest time that was given for each key, on local disk. For use by one thread. */
public final class EarliestTimes implements AutoCloseable {
  /** The time of a key that was given none. */
  public static final long NEVER = Long.MAX_VALUE;

  private final DiskMap times;
  private long earliest = NEVER;

  public EarliestTimes(Path directory) {
    this.times = new DiskMap(directory, file -> file != DiskMap.NO_FILE);
  }

  public void add(byte[] key, long time) {
    if (time < of(key)) {
      times.put(
          key, new DiskMap.Value(ByteBuffer.allocate(Long.BYTES).putLong(time).array(), 0, 0));
      earliest = Math.min(earliest, time);
    }
  }

  public long of(byte[] key) {
    DiskMap.Value value = times.get(key);
    return value == null ? NEVER : ByteBuffer.wrap(value.version()).getLong();
  }

  public long ofAll() {
    return earliest;
  }

  @Override
  public void close() {
    times.close();
  }
}
