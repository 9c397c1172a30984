package io.tidewater.sinks.upkeep;

import io.tidewater.sinks.internal.files.FileNames;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.jspecify.annotations.Nullable;

/**
 * The files in a table's folder, and which of them it knows. They are matched by name alone, since
 * one location has many spellings and no two files of a table share a name.
 */
final class TableFolder {
  private static final String METADATA = "/metadata/";
  private static final List<String> OTHER_PATHS =
      List.of(
          TableProperties.WRITE_DATA_LOCATION,
          TableProperties.WRITE_METADATA_LOCATION,
          TableProperties.WRITE_LOCATION_PROVIDER_IMPL);

  final TableMetadata head;
  private final MaintainedTable kept;
  private final List<FileInfo> strays = new ArrayList<>();
  private @Nullable String obstacle;

  /** Lists the folder first and reads the table after, so that a commit between the two is seen. */
  TableFolder(MaintainedTable kept) {
    this.kept = kept;
    List<FileInfo> listed = list();
    this.head = kept.refresh();
    if (!listed.isEmpty()) {
      Set<String> known = knownNames();
      listed.stream()
          .filter(file -> !known.contains(FileNames.nameOf(file.location())))
          .forEach(strays::add);
    }
    if (strays.stream().anyMatch(this::isOfAnotherTable)) {
      obstacle = "another table, or an earlier one of this name, has metadata in its folder";
    }
  }

  /** The files that no snapshot has. They may be about to be committed. */
  List<FileInfo> strays() {
    return strays;
  }

  /** Why the strays may be another table's, or are not all; null if neither. */
  @Nullable String obstacle() {
    return obstacle;
  }

  /** The same, as far as it shows without a listing. */
  static @Nullable String obstacleIn(Table table) {
    return table.io() instanceof SupportsPrefixOperations
        ? OTHER_PATHS.stream()
            .filter(table.properties()::containsKey)
            .findFirst()
            .map(property -> "it sets " + property + ", so its files may lie among another table's")
            .orElse(null)
        : "its FileIO cannot list files";
  }

  /** The manifests of all snapshots, each once, with a snapshot that has it. */
  Map<ManifestFile, Snapshot> manifests() {
    Map<ManifestFile, Snapshot> manifests = new LinkedHashMap<>();
    head.snapshots()
        .forEach(
            snapshot ->
                snapshot
                    .allManifests(kept.table.io())
                    .forEach(manifest -> manifests.put(manifest, snapshot)));
    return manifests;
  }

  void forEachFile(ManifestFile manifest, Consumer<ContentFile<?>> consumer) {
    FileIO io = kept.table.io();
    try (ManifestReader<? extends ContentFile<?>> files =
        manifest.content() == ManifestContent.DATA
            ? ManifestFiles.read(manifest, io, head.specsById())
            : ManifestFiles.readDeleteManifest(manifest, io, head.specsById())) {
      files.forEach(consumer);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private List<FileInfo> list() {
    obstacle = obstacleIn(kept.table);
    if (!(kept.table.io() instanceof SupportsPrefixOperations store)) {
      return List.of();
    }

    List<FileInfo> files = new ArrayList<>();
    Set<String> ownMetadata = new HashSet<>();
    for (String folder : List.of("/data/", METADATA)) {
      List<FileInfo> found = list(store, kept.table.location().replaceFirst("/+$", "") + folder);
      files.addAll(found);
      if (folder.equals(METADATA)) {
        found.stream()
            .map(file -> parent(file.location()))
            .min(Comparator.comparingInt(String::length))
            .ifPresent(ownMetadata::add);
      }
    }
    Set<String> otherTables =
        files.stream()
            .map(FileInfo::location)
            .filter(
                location -> isTableMetadata(location) && !ownMetadata.contains(parent(location)))
            .map(
                location ->
                    parent(location).endsWith(METADATA)
                        ? parent(parent(location).replaceFirst("/$", ""))
                        : parent(location))
            .collect(Collectors.toSet());
    files.removeIf(
        file ->
            FileNames.nameOf(file.location()).matches("[._].*|version-hint\\.text")
                || otherTables.stream().anyMatch(file.location()::startsWith));
    return files;
  }

  private static List<FileInfo> list(SupportsPrefixOperations store, String prefix) {
    List<FileInfo> files = new ArrayList<>();
    try {
      store.listPrefix(prefix).forEach(files::add);
    } catch (UncheckedIOException e) {
      if (!(e.getCause() instanceof FileNotFoundException)) {
        throw e;
      }
    }
    return files;
  }

  private Set<String> knownNames() {
    Set<String> names = new HashSet<>();
    Consumer<String> add = location -> names.add(FileNames.nameOf(location));
    add.accept(head.metadataFileLocation());
    head.previousFiles().forEach(entry -> add.accept(entry.file()));
    head.statisticsFiles().forEach(file -> add.accept(file.path()));
    head.partitionStatisticsFiles().forEach(file -> add.accept(file.path()));
    head.snapshots().stream()
        .map(Snapshot::manifestListLocation)
        .filter(Objects::nonNull)
        .forEach(add);
    for (ManifestFile manifest : manifests().keySet()) {
      add.accept(manifest.path());
      forEachFile(manifest, file -> add.accept(file.location()));
    }
    return names;
  }

  private boolean isOfAnotherTable(FileInfo file) {
    if (!isTableMetadata(file.location())) {
      return false;
    }
    try {
      return !head.uuid().equals(TableMetadataParser.read(kept.table.io(), file.location()).uuid());
    } catch (RuntimeException halfWritten) {
      return false;
    }
  }

  private static boolean isTableMetadata(String location) {
    return location.endsWith(".metadata.json") || location.endsWith(".metadata.json.gz");
  }

  private static String parent(String location) {
    return location.substring(0, location.lastIndexOf('/') + 1);
  }
}
