package io.tidewater.sinks.internal.files;

import io.tidewater.sinks.internal.ConflictException;
import io.tidewater.sinks.internal.lineage.SnapshotMark;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.encryption.EncryptingFileIO;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/** The data files of one snapshot, and which of their rows are deleted. */
public final class LiveFiles {
  private final Table table;
  private final SnapshotMark mark;
  private final Map<String, List<DataFile>> dataByManifest = new HashMap<>();
  private final Map<String, List<DeleteFile>> deletesByManifest = new HashMap<>();
  private final Map<String, DataFile> data = new LinkedHashMap<>();
  private final Map<String, List<DeleteFile>> ownDeletes = new HashMap<>();
  private final List<DeleteFile> sharedDeletes = new ArrayList<>();
  private final Map<String, PositionDeleteIndex> consulted = new HashMap<>();

  private final List<DeleteFile> equalityDeletes = new ArrayList<>();
  private final boolean isForUpkeep;
  private final Set<Integer> withStats;

  private LiveFiles(Table table, SnapshotMark mark, boolean isForUpkeep, Set<Integer> withStats) {
    this.withStats = withStats;
    this.isForUpkeep = isForUpkeep;
    this.table = table;
    this.mark = mark;
  }

  public static LiveFiles none(Table table) {
    return withStats(table, Set.of());
  }

  /** The same, but its data files keep the statistics of these field ids. */
  public static LiveFiles withStats(Table table, Set<Integer> fields) {
    return new LiveFiles(table, SnapshotMark.EMPTY, false, fields);
  }

  /** The same, but it lists equality deletes instead of refusing them. */
  public static LiveFiles forUpkeep(Table table) {
    return new LiveFiles(table, SnapshotMark.EMPTY, true, Set.of());
  }

  /** The files of another snapshot. Only manifests that this one lacks are read. */
  public LiveFiles at(@Nullable Snapshot snapshot) {
    if (SnapshotMark.of(snapshot).equals(mark)) {
      return this;
    }
    LiveFiles next = new LiveFiles(table, SnapshotMark.of(snapshot), isForUpkeep, withStats);
    if (snapshot != null) {
      FileIO io = table.io();
      for (ManifestFile manifest : snapshot.dataManifests(io)) {
        List<DataFile> files = dataByManifest.get(manifest.path());
        if (files == null) {
          files =
              list(
                  ManifestFiles.read(manifest, io, table.specs()),
                  file ->
                      withStats.isEmpty()
                          ? file.copyWithoutStats()
                          : file.copyWithStats(withStats));
        }
        next.dataByManifest.put(manifest.path(), files);
        files.forEach(file -> next.data.put(file.location(), file));
      }
      for (ManifestFile manifest : snapshot.deleteManifests(io)) {
        List<DeleteFile> files = deletesByManifest.get(manifest.path());
        if (files == null) {
          // The bounds stay: they may be all that ties a delete file to its data file.
          files = list(ManifestFiles.readDeleteManifest(manifest, io, table.specs()), file -> file);
        }
        next.deletesByManifest.put(manifest.path(), files);
        files.forEach(next::addDeletes);
      }
    }
    return next;
  }

  public Table table() {
    return table;
  }

  public SnapshotMark mark() {
    return mark;
  }

  public Collection<DataFile> all() {
    return data.values();
  }

  public @Nullable DataFile find(String location) {
    return data.get(location);
  }

  public List<DeleteFile> equalityDeletes() {
    return equalityDeletes;
  }

  public List<DeleteFile> allDeletes() {
    return deletesByManifest.values().stream().flatMap(List::stream).toList();
  }

  /** The delete files that belong to this data file alone, and may be replaced with it. */
  public List<DeleteFile> ownDeletes(DataFile file) {
    return ownDeletes.getOrDefault(file.location(), List.of());
  }

  /** Reads the deleted positions of a file. One that is not in the snapshot has none. */
  public PositionDeleteIndex readDeleted(DataFile file) {
    return readDeleted(table, file, deletesOf(file));
  }

  /** The delete files that apply to a data file. */
  public List<DeleteFile> deletesOf(DataFile file) {
    List<DeleteFile> applying = new ArrayList<>(ownDeletes(file));
    // A deletion vector holds all earlier deletes of its file.
    List<DeleteFile> vectors = applying.stream().filter(ContentFileUtil::isDV).toList();
    if (!vectors.isEmpty()) {
      applying = vectors;
    } else if (data.containsKey(file.location())) {
      sharedDeletes.stream().filter(deletes -> applies(deletes, file)).forEach(applying::add);
    }
    return applying;
  }

  /** Reads the deleted positions of a file from the delete files that apply to it. */
  public static PositionDeleteIndex readDeleted(
      Table table, DataFile file, List<DeleteFile> applying) {
    applying.forEach(deletes -> requireByPosition(table, deletes));
    if (applying.isEmpty()) {
      return PositionDeleteIndex.empty();
    }
    return new BaseDeleteLoader(io(table)::newInputFile)
        .loadPositionDeletes(applying, file.location());
  }

  /** Whether a row is live. The file's deletes are read once, when first asked for. */
  public boolean isLive(String location, long position) {
    DataFile file = data.get(location);
    return file != null
        && !consulted.computeIfAbsent(location, unused -> readDeleted(file)).isDeleted(position);
  }

  /** When the file joined the table. Unlike its data sequence number, compaction raises this. */
  public static long sequence(DataFile file) {
    return Objects.requireNonNullElse(file.fileSequenceNumber(), 0L);
  }

  public static FileIO io(Table table) {
    return EncryptingFileIO.combine(table.io(), table.encryption());
  }

  private static void requireByPosition(Table table, DeleteFile file) {
    if (file.content() == FileContent.EQUALITY_DELETES) {
      throw ConflictException.of(
          "Table %s holds equality deletes, such as %s. Stop whatever writes them, and run `tidewater maintain --once` to remove them."
              .formatted(table.name(), file.location()));
    }
  }

  private void addDeletes(DeleteFile file) {
    if (isForUpkeep && file.content() == FileContent.EQUALITY_DELETES) {
      equalityDeletes.add(file);
      return;
    }
    requireByPosition(table, file);
    String owner = ContentFileUtil.referencedDataFileLocation(file);
    if (owner == null) {
      sharedDeletes.add(file);
    } else {
      ownDeletes.computeIfAbsent(owner, unused -> new ArrayList<>(1)).add(file);
    }
  }

  private boolean applies(DeleteFile deletes, DataFile file) {
    return deletes.specId() == file.specId()
        && deletes.dataSequenceNumber() >= file.dataSequenceNumber()
        && Comparators.forType(
                    Objects.requireNonNull(table.specs().get(file.specId())).partitionType())
                .compare(deletes.partition(), file.partition())
            == 0;
  }

  private static <F extends ContentFile<F>> List<F> list(
      ManifestReader<F> manifest, UnaryOperator<F> keep) {
    try (manifest) {
      List<F> files = new ArrayList<>();
      manifest.forEach(file -> files.add(keep.apply(file)));
      return files;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
