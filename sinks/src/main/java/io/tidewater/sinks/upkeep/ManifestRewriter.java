package io.tidewater.sinks.upkeep;

import io.tidewater.sinks.internal.commit.CommitDraft;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.InternalData;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.RewriteManifests;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.PropertyUtil;

/** Rewrites manifests, which also drops their entries for files that were removed. */
final class ManifestRewriter {
  private static final int STEADY_COUNT = 30;
  private static final int THOROUGH_COUNT = 3;
  private static final Schema ENTRY_SNAPSHOT =
      new Schema(Types.NestedField.optional(1, "snapshot_id", Types.LongType.get()));

  private ManifestRewriter() {}

  /** The small manifests of each kind and partition spec that has too many. */
  static List<ManifestFile> small(Table table, Effort effort) {
    long target =
        PropertyUtil.propertyAsLong(
            table.properties(),
            TableProperties.MANIFEST_TARGET_SIZE_BYTES,
            TableProperties.MANIFEST_TARGET_SIZE_BYTES_DEFAULT);
    return byKind(all(table).stream().filter(manifest -> manifest.length() < target / 2).toList())
        .stream()
        .filter(kind -> kind.size() >= (effort == Effort.THOROUGH ? THOROUGH_COUNT : STEADY_COUNT))
        .flatMap(List::stream)
        .toList();
  }

  static List<ManifestFile> all(Table table) {
    return table.currentSnapshot() == null
        ? List.of()
        : table.currentSnapshot().allManifests(table.io());
  }

  /** A manifest goes on listing a file that was removed, with its bounds and its partition. */
  static void dropRemovedEntries(MaintainedTable kept) {
    rewrite(kept, table -> all(table).stream().filter(ManifestFile::hasDeletedFiles).toList());
  }

  /** Returns how many were rewritten. */
  static int rewrite(MaintainedTable kept, Function<Table, List<ManifestFile>> choice) {
    Set<ManifestFile> chosen = new LinkedHashSet<>();
    kept.commit(
        (draft, scratch) -> {
          chosen.clear();
          chosen.addAll(choice.apply(draft.table()));
          if (chosen.isEmpty()) {
            return;
          }
          RewriteManifests update =
              draft.table().rewriteManifests().clusterBy(file -> 0).rewriteIf(chosen::contains);
          for (List<ManifestFile> kind :
              byKind(
                  chosen.stream()
                      .filter(manifest -> manifest.content() == ManifestContent.DELETES)
                      .toList())) {
            kind.forEach(update::deleteManifest);
            if (kind.stream()
                .anyMatch(manifest -> manifest.hasAddedFiles() || manifest.hasExistingFiles())) {
              update.addManifest(mergeDeletes(draft, kind));
            }
          }
          kept.carrying(draft, update);
        });
    return chosen.size();
  }

  /** Iceberg's own rewrite takes only manifests of data files. */
  private static ManifestFile mergeDeletes(CommitDraft draft, List<ManifestFile> manifests) {
    TableMetadata table = draft.current();
    ManifestWriter<DeleteFile> writer =
        ManifestFiles.writeDeleteManifest(
            table.formatVersion(),
            table.spec(manifests.get(0).partitionSpecId()),
            draft
                .encryption()
                .encrypt(
                    draft
                        .io()
                        .newOutputFile(draft.metadataFileLocation(UUID.randomUUID() + "-m0.avro"))),
            null);
    try (writer) {
      for (ManifestFile manifest : manifests) {
        List<Long> addedBy = snapshotIds(manifest, draft.io());
        try (ManifestReader<DeleteFile> files =
            ManifestFiles.readDeleteManifest(manifest, draft.io(), table.specsById())) {
          files.forEach(
              file ->
                  writer.existing(
                      file,
                      addedBy.get(Math.toIntExact(file.pos())),
                      file.dataSequenceNumber(),
                      file.fileSequenceNumber()));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return writer.toManifestFile();
  }

  /** The snapshot of each entry, in their order. Iceberg's reader gives only the entries' files. */
  private static List<Long> snapshotIds(ManifestFile manifest, FileIO io) throws IOException {
    List<Long> ids = new ArrayList<>();
    try (CloseableIterable<StructLike> entries =
        InternalData.read(FileFormat.AVRO, io.newInputFile(manifest))
            .project(ENTRY_SNAPSHOT)
            .build()) {
      for (StructLike entry : entries) {
        ids.add(Objects.requireNonNullElse(entry.get(0, Long.class), manifest.snapshotId()));
      }
    }
    return ids;
  }

  private static Collection<List<ManifestFile>> byKind(List<ManifestFile> manifests) {
    return manifests.stream()
        .collect(
            Collectors.groupingBy(
                manifest -> manifest.content() + " " + manifest.partitionSpecId()))
        .values();
  }
}
