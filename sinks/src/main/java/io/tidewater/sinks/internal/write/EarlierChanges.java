package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.files.ColumnReader;
import io.tidewater.sinks.internal.index.KeyEncoder;
import io.tidewater.sinks.internal.index.KeyIndex;
import io.tidewater.sinks.internal.rows.RowForm;
import io.tidewater.sinks.internal.settings.HistorySettings;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.model.VersionsColumn;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.types.TypeUtil;

/**
 * Those of a history's waiting changes whose values a patch would miss if it only took the row
 * before it: the ones that a later change of their instant replaces, and the ones that come after a
 * later change of their key was written.
 */
final class EarlierChanges {
  private final SinkLayout layout;
  private final KeyEncoder keys;
  private final ChangeBuffer wholes = new ChangeBuffer();

  /** Of the history's keys, those that have a change of the second kind. */
  private final Set<ByteBuffer> lateKeys = new HashSet<>();

  EarlierChanges(SinkLayout layout) {
    this.layout = layout;
    this.keys = new KeyEncoder(layout.identity(), layout.guarded().key());
  }

  /** The history's key of a row that has the layout's identity. */
  ByteBuffer keyOf(RowData identity) {
    return ByteBuffer.wrap(keys.encode(identity));
  }

  /** Takes the row that the buffer will drop when it gets this one, if there is any. */
  void keepIfReplaced(ChangeBuffer buffer, RowForm form, RowData row) {
    BufferedRow held = buffer.find(form.key(row));
    if (held != null && Arrays.compareUnsigned(held.version, form.version(row)) < 0) {
      keep(held.form, held.row);
    } else if (held != null) {
      keep(form, row);
    }
  }

  /** Call it before any of the rows is written. The index has each key's newest change. */
  void findLate(ChangeBuffer upserts, ChangeBuffer patches, KeyIndex newest) {
    for (ChangeBuffer buffer : List.of(wholes, patches)) {
      for (int number = 0; number < buffer.size(); number++) {
        noteIfLate(buffer.get(number), newest);
      }
    }
    for (int number = 0; number < upserts.size(); number++) {
      BufferedRow change = upserts.get(number);
      if (noteIfLate(change, newest)) {
        keep(change.form, change.row);
      }
    }
  }

  boolean hasLate() {
    return !lateKeys.isEmpty();
  }

  boolean isLate(ByteBuffer key) {
    return lateKeys.contains(key);
  }

  /** The whole rows among them. The patches stay in their own buffer. */
  ChangeBuffer wholes() {
    return wholes;
  }

  /**
   * By file, the positions of the late keys' rows that have a value which is older than the row.
   */
  Map<String, Set<Integer>> storedPatches(Table table, List<DataFile> files) {
    int last = layout.identity().columns().size();
    Schema versions = new Schema(Objects.requireNonNull(VersionsColumn.in(table.schema())));
    ColumnReader reader = new ColumnReader(table, TypeUtil.join(layout.identity(), versions));
    Map<String, Set<Integer>> places = new LinkedHashMap<>();
    for (DataFile file : files) {
      reader.read(
          file,
          PositionDeleteIndex.empty(),
          (row, position) -> {
            if (!row.isNullAt(last) && isLate(keyOf(row))) {
              places.computeIfAbsent(file.location(), unused -> new HashSet<>()).add(position);
            }
          });
    }
    return places;
  }

  long bytes() {
    return wholes.bytes();
  }

  void clear() {
    wholes.clear();
    lateKeys.clear();
  }

  private void keep(RowForm form, RowData row) {
    String kind = String.valueOf(form.byName(row).apply(HistorySettings.CHANGE));
    if (!kind.equals(HistorySettings.DELETE) && !kind.equals(HistorySettings.TOMBSTONE)) {
      wholes.addBeside(form, row);
    }
  }

  private boolean noteIfLate(BufferedRow change, KeyIndex newest) {
    byte[] key = keys.encode(change.form.identity(change.row));
    KeyIndex.Place stored = newest.liveRow(key);
    boolean isLate = stored != null && Arrays.compareUnsigned(stored.version(), change.version) > 0;
    if (isLate) {
      lateKeys.add(ByteBuffer.wrap(key));
    }
    return isLate;
  }
}
