package io.tidewater.sinks.upkeep;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.PartitionMap;
import org.apache.iceberg.util.PropertyUtil;

/**
 * How much maintenance a table needs, from its metadata and manifests alone.
 *
 * @param storedRows the rows of the data files, deleted or not
 * @param deletedRows those that are deleted by position; what equality deletes remove is not known
 * @param overdueSnapshots those that the table's own retention lets go
 * @param smallManifests those under half their target size
 */
public record TableHealth(
    DataFiles files,
    long storedRows,
    long deletedRows,
    long equalityDeleteFiles,
    int snapshots,
    int overdueSnapshots,
    int manifests,
    int smallManifests) {

  /**
   * Numbers of data files.
   *
   * @param small those under half the target size
   * @param mostSmall the small ones of the partition that has the most
   */
  public record DataFiles(long all, long small, long mostSmall) {}

  /** The health of the table's current snapshot, without refreshing the table. */
  public static TableHealth of(Table table) {
    Snapshot head = table.currentSnapshot();
    if (head == null) {
      return new TableHealth(new DataFiles(0, 0, 0), 0, 0, 0, snapshotsOf(table), 0, 0, 0);
    }
    Census census = new Census(table);
    try {
      for (ManifestFile manifest : head.deleteManifests(table.io())) {
        census.addDeletes(manifest);
      }
      for (ManifestFile manifest : head.dataManifests(table.io())) {
        census.addData(manifest);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    List<ManifestFile> manifests = head.allManifests(table.io());
    long manifestBytes =
        PropertyUtil.propertyAsLong(
            table.properties(),
            TableProperties.MANIFEST_TARGET_SIZE_BYTES,
            TableProperties.MANIFEST_TARGET_SIZE_BYTES_DEFAULT);
    boolean mayExpire =
        PropertyUtil.propertyAsBoolean(
            table.properties(), TableProperties.GC_ENABLED, TableProperties.GC_ENABLED_DEFAULT);
    return new TableHealth(
        census.files(),
        census.rows,
        Math.min(census.rows, census.deletedRows),
        census.equalityDeletes,
        snapshotsOf(table),
        mayExpire ? table.expireSnapshots().apply().size() : 0,
        manifests.size(),
        (int) manifests.stream().filter(each -> each.length() < manifestBytes / 2).count());
  }

  /** From 0 to 1. */
  public double deletedShare() {
    return (double) deletedRows / Math.max(1, storedRows);
  }

  private static int snapshotsOf(Table table) {
    return (int) StreamSupport.stream(table.snapshots().spliterator(), false).count();
  }

  /** Takes the deletes first, so that it need not remember every data file. */
  private static final class Census {
    private static final List<String> COLUMNS =
        List.of("file_path", "partition", "record_count", "file_size_in_bytes");

    private final Table table;
    private final long targetBytes;
    private final Map<String, Long> deletedByFile = new HashMap<>();
    private final PartitionMap<Long> small;
    private long dataFiles;
    private long rows;
    private long deletedRows;
    private long equalityDeletes;

    Census(Table table) {
      this.table = table;
      this.small = PartitionMap.create(table.specs());
      this.targetBytes =
          PropertyUtil.propertyAsLong(
              table.properties(),
              TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
              TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT);
    }

    void addData(ManifestFile manifest) throws IOException {
      try (ManifestReader<DataFile> files =
          ManifestFiles.read(manifest, table.io(), table.specs())) {
        for (DataFile file : files.select(COLUMNS)) {
          dataFiles++;
          deletedRows += deletedByFile.getOrDefault(file.location(), 0L);
          rows += file.recordCount();
          if (file.fileSizeInBytes() < targetBytes / 2) {
            Long before = small.get(file.specId(), file.partition());
            small.put(file.specId(), file.partition(), before == null ? 1 : before + 1);
          }
        }
      }
    }

    void addDeletes(ManifestFile manifest) throws IOException {
      try (ManifestReader<DeleteFile> files =
          ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
        for (DeleteFile file : files) {
          if (file.content() == FileContent.EQUALITY_DELETES) {
            equalityDeletes++;
            continue;
          }
          // Other engines leave behind the deletes of files that they have rewritten.
          String owner = ContentFileUtil.referencedDataFileLocation(file);
          if (owner == null) {
            deletedRows += file.recordCount();
          } else {
            deletedByFile.merge(owner, file.recordCount(), Long::sum);
          }
        }
      }
    }

    DataFiles files() {
      return new DataFiles(
          dataFiles,
          small.values().stream().reduce(0L, Long::sum),
          small.values().stream().reduce(0L, Math::max));
    }
  }
}
