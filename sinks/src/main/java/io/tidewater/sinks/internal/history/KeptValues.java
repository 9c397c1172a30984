package io.tidewater.sinks.internal.history;

import io.tidewater.sinks.internal.files.RowGroups;
import io.tidewater.sinks.internal.files.RowGroups.Member;
import io.tidewater.sinks.internal.index.RecordEncoder;
import io.tidewater.sinks.internal.merge.StoredVersions;
import io.tidewater.sinks.internal.schema.ExtraFields;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;

/**
 * Gives each value that a change left out as unchanged the newest that was carried before it. The
 * change is stored with the value that its writer knew, but a newer one may have arrived since.
 * "Before" is by version, which need not be the order of time.
 */
final class KeptValues implements AutoCloseable {
  /** The change that a column's value is in, and the value's version. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Carrier(Record row, byte[] version) {}

  private final HistoryColumns columns;
  private final String table;
  private final RecordEncoder keys;
  private final RecordEncoder versions;
  private final RowGroups byVersion;
  private final int extra;
  private final Map<Integer, Carrier> newest = new HashMap<>();
  private final Set<Integer> positions = new TreeSet<>();
  private byte[] key = {};

  KeptValues(HistoryColumns columns, String table, Path scratch) {
    this.columns = columns;
    this.table = table;
    this.keys = new RecordEncoder(columns.rows(), columns.key());
    this.versions = new RecordEncoder(columns.rows(), columns.orderBy());
    this.byVersion = new RowGroups(columns.ofChanges(), scratch);
    this.extra = columns.rows().columns().indexOf(ExtraFields.columnIn(columns.rows()));
  }

  /** Takes a change that is no delete. It needs all such changes of a key, or none. */
  void add(Member change) {
    byte[] ofKey = keys.encode(change.row());
    byte[] version = versions.encode(change.row());
    byVersion.add(
        ByteBuffer.allocate(ofKey.length + version.length).put(ofKey).put(version).array(),
        0,
        change);
  }

  /** Passes the changes on, and returns the positions of the columns in which any kept a value. */
  Set<Integer> drain(Consumer<Member> changes) {
    byVersion.drain(
        new RowGroups.Visitor() {
          @Override
          public void visit(Member change) {
            mend(change.row());
            changes.accept(change);
          }

          @Override
          public void endOfKey() {}
        });
    return positions;
  }

  @Override
  public void close() {
    byVersion.close();
  }

  private void mend(Record row) {
    byte[] ofKey = keys.encode(row);
    if (!Arrays.equals(ofKey, key)) {
      key = ofKey;
      newest.clear();
    }
    List<NestedField> fields = columns.ofChanges().columns();
    Map<Integer, byte[]> older =
        row.get(fields.size() - 1) instanceof ByteBuffer stored
            ? StoredVersions.ofOlderValues(ByteBuffers.toByteArray(stored), table)
            : Map.of();
    byte[] own = versions.encode(row);
    Map<String, String> inExtra = extraOf(row);
    for (int position = 0; position < columns.rows().columns().size(); position++) {
      NestedField column = fields.get(position);
      byte[] kept = position == extra ? null : older.get(column.fieldId());
      Carrier earlier = newest.get(position);

      boolean hasValue =
          row.get(position) != null
              || inExtra.keySet().stream().anyMatch(column.name()::equalsIgnoreCase);
      if (kept != null) {
        positions.add(position);
      }
      if (kept != null
          && earlier != null
          && (!hasValue || Arrays.compareUnsigned(earlier.version, kept) > 0)) {
        take(position, earlier.row, row);
      } else {
        newest.put(position, new Carrier(row, kept == null ? own : kept));
      }
    }
  }

  /** What {@code _extra} holds of the column goes with it. */
  private void take(int position, Record from, Record into) {
    into.set(position, from.get(position));
    String name = columns.rows().columns().get(position).name();
    Map<String, String> fields = extraOf(into);
    Map<String, String> taken = extraOf(from);
    taken.keySet().removeIf(field -> !field.equalsIgnoreCase(name));
    if (fields.keySet().removeIf(name::equalsIgnoreCase) || !taken.isEmpty()) {
      fields.putAll(taken);
      into.set(extra, fields.isEmpty() ? null : "{" + String.join(",", fields.values()) + "}");
    }
  }

  private Map<String, String> extraOf(Record row) {
    return ExtraFields.of(extra < 0 ? null : Objects.toString(row.get(extra), null));
  }
}
