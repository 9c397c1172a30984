package io.tidewater.sinks.internal.changes;

import io.tidewater.sinks.internal.index.KeyHash;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Adds up rows that come and go, in any order, and gives the remainder key by key. What does not
 * fit in memory waits on local disk, in shares by the key's hash.
 */
public final class NetChanges implements AutoCloseable {
  private static final int SHARE_BITS = 6;
  private static final int MAX_DEPTH = 4;
  private static final int BYTES_AROUND_ROW = 160;

  /** So many copies of a row have come or, if the count is negative, gone. */
  public static final class Net {
    private final byte[] key;
    private final byte[] row;
    private long count;

    private Net(byte[] key, byte[] row) {
      this.key = key;
      this.row = row;
    }

    public byte[] row() {
      return row;
    }

    public long count() {
      return count;
    }
  }

  /** Hears of each key that has a remainder. */
  public interface Visitor {
    void visit(byte[] key, List<Net> rows) throws Exception;
  }

  @SuppressWarnings("ArrayRecordComponent") // It compares the bytes.
  private record Bytes(byte[] bytes, int hash) {
    Bytes(byte[] bytes) {
      this(bytes, (int) (KeyHash.of(bytes) >>> Integer.SIZE));
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Bytes those && Arrays.equals(bytes, those.bytes);
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }

  private final Path directory;
  private final long maxBytes;
  private final int depth;
  private final Map<Integer, SpilledRows> shares = new TreeMap<>();
  private Map<Bytes, Net> byRow = new HashMap<>();
  private long bytes;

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
    Bytes wanted = new Bytes(row);
    Net net = byRow.get(wanted);
    if (net == null) {
      net = new Net(key, row);
      byRow.put(wanted, net);
      bytes += sizeOf(net);
    }
    net.count += count;
    if (net.count == 0) {
      byRow.remove(wanted);
      bytes -= sizeOf(net);
    }
    if (bytes > maxBytes && depth < MAX_DEPTH) {
      spill();
    }
  }

  /** Passes on the remainder, and is then empty. */
  public void drain(Visitor visitor) throws Exception {
    if (shares.isEmpty()) {
      drainMemory(visitor);
      return;
    }
    spill();
    for (SpilledRows share : shares.values()) {
      try (share;
          NetChanges ofShare = new NetChanges(directory, maxBytes, depth + 1)) {
        share.forEach(ofShare::add);
        ofShare.drain(visitor);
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

  private void drainMemory(Visitor visitor) throws Exception {
    Map<Bytes, List<Net>> byKey = new HashMap<>();
    for (Net net : take()) {
      if (net.key.length == 0) {
        visitor.visit(net.row, List.of(net));
      } else {
        byKey.computeIfAbsent(new Bytes(net.key), unused -> new ArrayList<>(2)).add(net);
      }
    }
    for (Map.Entry<Bytes, List<Net>> each : byKey.entrySet()) {
      visitor.visit(each.getKey().bytes, each.getValue());
    }
  }

  private void spill() throws IOException {
    for (Net net : take()) {
      long hash = KeyHash.of(net.key.length == 0 ? net.row : net.key);
      int number = (int) (hash >>> (depth * SHARE_BITS)) & ((1 << SHARE_BITS) - 1);
      SpilledRows share = shares.get(number);
      if (share == null) {
        share = new SpilledRows(directory);
        shares.put(number, share);
      }
      share.add(net.key, net.row, net.count);
    }
  }

  private Collection<Net> take() {
    Collection<Net> taken = byRow.values();
    byRow = new HashMap<>();
    bytes = 0;
    return taken;
  }

  private static long sizeOf(Net net) {
    return (long) BYTES_AROUND_ROW + net.key.length + net.row.length;
  }
}
