package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.rows.RowForm;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/** Rows that wait to be written. Of a key's rows only the newest stays, so hot keys cost little. */
final class ChangeBuffer {
  private static final int BYTES_AROUND_ROW = 256;

  /** A row with its encoded key and version. Two are equal if their keys are. */
  static final class Waiting implements Comparable<Waiting> {
    final byte[] key;
    private final int hash;
    byte[] version;
    BinaryRowData row;

    RowForm form;

    Waiting(RowForm form, RowData row) {
      this.key = form.key(row);
      this.hash = Arrays.hashCode(key);
      this.version = form.version(row);
      this.row = form.copy(row);
      this.form = form;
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

    long bytes() {
      return (long) BYTES_AROUND_ROW + key.length + version.length + row.getSizeInBytes();
    }
  }

  private final Map<Waiting, Waiting> newest = new LinkedHashMap<>();
  private long bytes;

  void add(RowForm form, RowData row) {
    Waiting next = new Waiting(form, row);
    Waiting held = newest.putIfAbsent(next, next);
    if (held == null) {
      bytes += next.bytes();
    } else if (Arrays.compareUnsigned(next.version, held.version) > 0) {
      bytes += next.bytes() - held.bytes();
      held.version = next.version;
      held.row = next.row;
      held.form = form;
    }
  }

  /** The row that waits for the same key. */
  @Nullable Waiting find(Waiting sameKey) {
    return newest.get(sameKey);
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
