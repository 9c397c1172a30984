package io.tidewater.sinks.internal.commit;

import io.tidewater.sinks.internal.index.DiskMap;
import io.tidewater.sinks.internal.merge.VersionedRow;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;

/** The place of a batch's row for each of its keys, and each one's last delete, on local disk. */
final class BatchKeys implements AutoCloseable {
  /** A key's last delete. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared as a whole.
  record Delete(byte[] version, boolean isErasure) {
    static final Delete NONE = new Delete(VersionedRow.NEVER, false);
  }

  /** Where a row of the batch is. */
  record Row(DataFile file, int position) {}

  private final List<DataFile> files = new ArrayList<>();
  private final Map<String, Integer> numbers = new HashMap<>();
  private final DiskMap rows;
  private final DiskMap deletes;

  BatchKeys(Path directory) {
    this.rows = new DiskMap(directory, file -> true);
    this.deletes = new DiskMap(directory, file -> true);
  }

  boolean has(byte[] key) {
    return rows.get(key) != null || deletes.get(key) != null;
  }

  @Nullable Row rowOf(byte[] key) {
    DiskMap.Value row = rows.get(key);
    return row == null ? null : new Row(files.get(row.file()), row.position());
  }

  Delete deleteOf(byte[] key) {
    DiskMap.Value delete = deletes.get(key);
    return delete == null ? Delete.NONE : new Delete(delete.version(), delete.position() != 0);
  }

  void put(byte[] key, Row row) {
    Integer number = numbers.get(row.file.location());
    if (number == null) {
      number = files.size();
      numbers.put(row.file.location(), number);
      files.add(row.file);
    }
    rows.put(key, new DiskMap.Value(VersionedRow.NEVER, number, row.position));
  }

  /** Keeps the delete, and says so, if it is the key's newest. */
  boolean put(byte[] key, Delete delete) {
    boolean isNewest = Arrays.compareUnsigned(delete.version, deleteOf(key).version) > 0;
    if (isNewest) {
      deletes.put(key, new DiskMap.Value(delete.version, 0, delete.isErasure ? 1 : 0));
    }
    return isNewest;
  }

  @Override
  public void close() {
    try (rows) {
      deletes.close();
    }
  }
}
