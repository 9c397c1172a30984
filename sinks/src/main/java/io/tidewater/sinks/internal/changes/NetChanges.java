package io.tidewater.sinks.internal.changes;

import io.tidewater.sinks.internal.index.KeyHash;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Adds up rows that come and go, in any order, and gives the remainder key by key. What does not
 * fit in memory waits on local disk, in shares by the key's hash.
 */
public final class NetChanges implements AutoCloseable {
  private static final int SHARE_BITS = 6;
  private static final int MAX_DEPTH = 4;

  /** Rows that take no more than this share of the limit are packed anew, and not spilled. */
  private static final int REPACKED_DIVISOR = 4;

  /** So many copies of a row have come or, if the count is negative, gone. */
  @SuppressWarnings("ArrayRecordComponent") // Copying the bytes would slow every row.
  public record Net(byte[] row, long count) {}

  /** Hears of each key that has a remainder. */
  public interface Visitor {
    void visit(byte[] key, List<Net> rows) throws Exception;
  }

  private final Path directory;
  private final long maxBytes;
  private final int depth;
  private final Map<Integer, SpilledRows> shares = new TreeMap<>();
  private PackedSums memory = new PackedSums();

  public NetChanges(Path directory, long maxBytes) {
    this(directory, maxBytes, 0);
  }

  private NetChanges(Path directory, long maxBytes, int depth) {
    this.directory = directory;
    this.maxBytes = maxBytes;
    this.depth = depth;
  }

  /** Equal rows must have equal keys. An empty key stands for the whole row. */
  public void add(byte[] key, byte[] row, long count) throws IOException {
    memory.add(key, row, count);
    if (memory.bytes() > maxBytes && depth < MAX_DEPTH) {
      PackedSums full = take();
      full.forEach(full.remainingBytes() > maxBytes / REPACKED_DIVISOR ? this::spill : memory::add);
    }
  }

  /** Passes on the remainder, and is then empty. */
  public void drain(Visitor visitor) throws Exception {
    drain(visitor, null);
  }

  /**
   * The same. Of the keys that fit in memory at once, those whose rows have one rank come together.
   */
  public void drain(Visitor visitor, @Nullable ToIntFunction<byte[]> rank) throws Exception {
    if (shares.isEmpty()) {
      take().forEachKey(visitor, rank);
      return;
    }
    take().forEach(this::spill);
    for (SpilledRows share : shares.values()) {
      try (share;
          NetChanges ofShare = new NetChanges(directory, maxBytes, depth + 1)) {
        share.forEach(ofShare::add);
        ofShare.drain(visitor, rank);
      }
    }
    shares.clear();
  }

  @Override
  public void close() throws IOException {
    for (SpilledRows share : shares.values()) {
      share.close();
    }
  }

  private void spill(byte[] key, byte[] row, long count) throws IOException {
    long hash = KeyHash.of(key.length == 0 ? row : key);
    int number = (int) (hash >>> (depth * SHARE_BITS)) & ((1 << SHARE_BITS) - 1);
    SpilledRows share = shares.get(number);
    if (share == null) {
      share = new SpilledRows(directory);
      shares.put(number, share);
    }
    share.add(key, row, count);
  }

  private PackedSums take() {
    PackedSums taken = memory;
    memory = new PackedSums();
    return taken;
  }
}
