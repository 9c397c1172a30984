package io.tidewater.sinks.upkeep;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.iceberg.types.Types.NestedField.optional;

import io.tidewater.sinks.internal.erasure.BannedSubjects;
import io.tidewater.sinks.internal.erasure.SubjectSearch;
import io.tidewater.sinks.internal.files.FileNames;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.InternalData;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Decodes the files of one table in search of its erased subjects. */
final class ErasureTraces {
  /** What a file turned out to be. */
  enum Finding {
    CLEAN,
    TAINTED,
    UNREADABLE
  }

  private static final int REMOVED = 2;

  private final Table table;
  private final BannedSubjects bans;
  private final SubjectSearch rows;

  /** The identity partition fields of the banned columns, by their own field id. */
  private final Map<Integer, NestedField> partitionSources = new LinkedHashMap<>();

  private final Schema metadata;
  private final SubjectPartitions summaries;
  long filesDecoded;

  ErasureTraces(Table table, BannedSubjects bans) {
    this.table = table;
    this.bans = bans;
    this.rows = new SubjectSearch(table, bans);
    for (PartitionSpec spec : table.specs().values()) {
      for (PartitionField field : spec.fields()) {
        NestedField source = table.schema().findField(field.sourceId());
        if (source != null
            && field.transform().isIdentity()
            && bans.fieldIds().contains(field.sourceId())) {
          partitionSources.put(field.fieldId(), source);
        }
      }
    }
    this.summaries = new SubjectPartitions(partitionSources.values(), bans);
    List<NestedField> ofFile =
        new ArrayList<>(
            List.of(DataFile.FILE_PATH.asOptional(), DataFile.LOWER_BOUNDS, DataFile.UPPER_BOUNDS));
    if (!partitionSources.isEmpty()) {
      ofFile.add(
          optional(
              DataFile.PARTITION_ID,
              DataFile.PARTITION_NAME,
              Types.StructType.of(
                  partitionSources.entrySet().stream()
                      .map(
                          field ->
                              optional(
                                  field.getKey(), "p" + field.getKey(), field.getValue().type()))
                      .toList())));
    }
    // One projection reads manifests and their lists: each lacks the other's fields.
    this.metadata =
        new Schema(
            optional(2, "data_file", Types.StructType.of(ofFile)),
            ManifestFile.SPEC_ID.asOptional(),
            ManifestFile.PARTITION_SUMMARIES,
            optional(0, "status", Types.IntegerType.get()));
  }

  boolean isIn(DataFile file) {
    filesDecoded++;
    return rows.isIn(file);
  }

  /** The names of the tainted files that snapshots have, each with such a snapshot. */
  Map<String, Snapshot> inSnapshots(TableFolder folder) {
    Map<String, Snapshot> tainted = new LinkedHashMap<>();
    Set<String> seen = new HashSet<>();
    for (Snapshot snapshot : folder.head.snapshots()) {
      filesDecoded++;
      if (isInMetadata(snapshot.manifestListLocation(), status -> true)) {
        tainted.put(FileNames.nameOf(snapshot.manifestListLocation()), snapshot);
      }
    }
    folder
        .manifests()
        .forEach(
            (manifest, snapshot) -> {
              filesDecoded++;
              // A live entry's file is decoded itself, and its bounds may be another value that was
              // cut short.
              if (isInRemovedEntries(manifest)) {
                tainted.put(FileNames.nameOf(manifest.path()), snapshot);
              }
              folder.forEachFile(
                  manifest,
                  file -> {
                    if (seen.add(file.location())
                        && (file instanceof DataFile data
                            ? isIn(data)
                            : in(file.location()) != Finding.CLEAN)) {
                      tainted.put(FileNames.nameOf(file.location()), snapshot);
                    }
                  });
            });
    return tainted;
  }

  /** Searches its manifest list and its summary. */
  boolean isInSnapshotItself(Snapshot snapshot) {
    return summaries.areNamedIn(snapshot)
        || isInMetadata(snapshot.manifestListLocation(), status -> true);
  }

  boolean isInRemovedEntries(ManifestFile manifest) {
    return isInMetadata(manifest.path(), status -> Objects.equals(status, REMOVED));
  }

  /** The locations of the files that a manifest lists as removed. */
  List<String> removedFiles(ManifestFile manifest) {
    List<String> locations = new ArrayList<>();
    var unused =
        anyEntry(
            manifest.path(),
            entry -> {
              if (Objects.equals(entry.get(3, Object.class), REMOVED)) {
                locations.add(entry.get(0, StructLike.class).get(0, Object.class).toString());
              }
              return false;
            });
    return locations;
  }

  /**
   * Searches a data file, delete file, manifest or manifest list by its location. Other files hold
   * no values.
   */
  Finding in(String location) {
    FileFormat format = FileFormat.fromFileName(location);
    if (format != FileFormat.PARQUET && format != FileFormat.ORC && format != FileFormat.AVRO) {
      return Finding.CLEAN;
    }
    try {
      boolean isMetadata = format == FileFormat.AVRO && location.contains("/metadata/");
      boolean isTainted =
          isMetadata ? isInMetadata(location, status -> true) : rows.isIn(location, format);
      filesDecoded++;
      return isTainted ? Finding.TAINTED : Finding.CLEAN;
    } catch (RuntimeException e) {
      return table.io().newInputFile(location).exists() ? Finding.UNREADABLE : Finding.CLEAN;
    }
  }

  /** Searches a manifest, or those of its entries that have such a status, or a manifest list. */
  private boolean isInMetadata(String location, Predicate<@Nullable Object> statuses) {
    return anyEntry(
        location,
        entry ->
            (statuses.test(entry.get(3, Object.class)) && isInEntry(entry.get(0, StructLike.class)))
                || isInSummaries(entry));
  }

  private boolean anyEntry(String location, Predicate<StructLike> test) {
    try (CloseableIterable<StructLike> entries =
        InternalData.read(FileFormat.AVRO, table.io().newInputFile(location))
            .project(metadata)
            .build()) {
      for (StructLike entry : entries) {
        if (test.test(entry)) {
          return true;
        }
      }
      return false;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * The table's metadata files, earlier ones too, that have a subject in a snapshot's summary. With
   * {@code write.summary.partition-limit}, summaries name the partitions that changed.
   */
  List<String> inMetadataFiles(TableFolder folder) {
    if (partitionSources.isEmpty()) {
      return List.of();
    }
    List<String> locations = new ArrayList<>(List.of(folder.head.metadataFileLocation()));
    folder.head.previousFiles().forEach(entry -> locations.add(entry.file()));
    folder.strays().stream()
        .map(FileInfo::location)
        .filter(name -> name.contains(".metadata.json"))
        .forEach(locations::add);
    return locations.stream().filter(this::isInMetadataFile).toList();
  }

  private boolean isInMetadataFile(String location) {
    TableMetadata version;
    try {
      version = TableMetadataParser.read(table.io(), location);
    } catch (NotFoundException | UncheckedIOException goneOrHalfWritten) {
      return false;
    }
    filesDecoded++;
    return version.snapshots().stream().anyMatch(summaries::areNamedIn);
  }

  private boolean isInEntry(@Nullable StructLike file) {
    if (file == null) {
      return false;
    }
    for (int side = 1; side <= 2; side++) {
      if (file.get(side, Object.class) instanceof Map<?, ?> bounds
          && bounds.entrySet().stream()
              .anyMatch(bound -> isBound((Integer) bound.getKey(), bound.getValue()))) {
        return true;
      }
    }
    StructLike partition = partitionSources.isEmpty() ? null : file.get(3, StructLike.class);
    int position = 0;
    for (NestedField source : partitionSources.values()) {
      if (partition != null
          && bans.has(source.fieldId(), partition.get(position++, Object.class))) {
        return true;
      }
    }
    return false;
  }

  private boolean isInSummaries(StructLike manifest) {
    PartitionSpec spec =
        manifest.get(1, Object.class) instanceof Integer id ? table.specs().get(id) : null;
    if (spec == null || !(manifest.get(2, Object.class) instanceof List<?> summaries)) {
      return false;
    }
    for (int i = 0; i < summaries.size(); i++) {
      NestedField source = partitionSources.get(spec.fields().get(i).fieldId());
      StructLike summary = (StructLike) summaries.get(i);
      if (source != null
          && (isBound(source.fieldId(), summary.get(2, Object.class))
              || isBound(source.fieldId(), summary.get(3, Object.class)))) {
        return true;
      }
    }
    return false;
  }

  private boolean isBound(int fieldId, @Nullable Object bound) {
    NestedField column = table.schema().findField(fieldId);
    if (column == null || !(bound instanceof ByteBuffer bytes)) {
      return false;
    }
    return (bans.fieldIds().contains(fieldId)
            && bans.has(fieldId, Conversions.fromByteBuffer(column.type(), bytes)))
        || (bans.isExtra(column)
            && bans.areMentionedIn(UTF_8.decode(bytes.duplicate()).toString()));
  }
}
