package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.Layout;
import io.tidewater.sinks.internal.RowTypes;
import io.tidewater.sinks.internal.index.KeyEncoder;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;

/** Rows that wait to be written. Of a key's rows only the newest stays, so hot keys cost little. */
final class ChangeBuffer {
  private static final int BYTES_AROUND_ROW = 256;

  /** A row with its encoded key and version. Two are equal if their keys are. */
  static final class Waiting implements Comparable<Waiting> {
    final byte[] key;
    private final int hash;
    byte[] version;
    BinaryRowData row;

    private Waiting(byte[] key, byte[] version, BinaryRowData row) {
      this.key = key;
      this.hash = Arrays.hashCode(key);
      this.version = version;
      this.row = row;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Waiting waiting && Arrays.equals(key, waiting.key);
    }

    @Override
    public int hashCode() {
      return hash;
    }

    // Lets the map keep keys with one hash in a tree.
    @Override
    public int compareTo(Waiting other) {
      return Arrays.compare(key, other.key);
    }

    private long bytes() {
      return (long) BYTES_AROUND_ROW + key.length + version.length + row.getSizeInBytes();
    }
  }

  private final Layout layout;
  private final KeyEncoder keys;
  private final KeyEncoder mandatory;
  private final KeyEncoder versions;
  private final RowDataSerializer serializer;
  private final Map<Waiting, Waiting> newest = new LinkedHashMap<>();
  private long bytes;

  ChangeBuffer(Layout layout) {
    this.layout = layout;
    this.keys = new KeyEncoder(layout.rows(), layout.key());
    this.mandatory = new KeyEncoder(layout.rows(), layout.mandatoryKey());
    this.versions = new KeyEncoder(layout.rows(), layout.orderBy());
    this.serializer = new RowDataSerializer(RowTypes.rowType(layout.rows()));
  }

  void add(RowData row) {
    if (mandatory.hasNull(row)) {
      throw new IllegalArgumentException(
          "A row for %s has a null in its key %s".formatted(layout.tableName(), layout.key()));
    }
    Waiting next =
        new Waiting(keys.encode(row), versions.encode(row), serializer.toBinaryRow(row).copy());
    Waiting held = newest.putIfAbsent(next, next);
    if (held == null) {
      bytes += next.bytes();
    } else if (Arrays.compareUnsigned(next.version, held.version) > 0) {
      bytes += next.bytes() - held.bytes();
      held.version = next.version;
      held.row = next.row;
    }
  }

  long bytes() {
    return bytes;
  }

  Collection<Waiting> rows() {
    return newest.keySet();
  }

  void clear() {
    newest.clear();
    bytes = 0;
  }
}
