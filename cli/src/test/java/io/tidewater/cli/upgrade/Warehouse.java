package io.tidewater.cli.upgrade;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;

/** The tables of the namespace {@code shop}, and the folder that they are in. */
record Warehouse(Catalog catalog, Path folder) {

  /** The names of the files that writers made and that no snapshot has. */
  Set<String> uncommitted() throws IOException {
    Set<String> names = new TreeSet<>();
    try (Stream<Path> files = Files.walk(folder)) {
      files
          .map(file -> file.toFile().getName())
          .filter(name -> name.startsWith("tw1-"))
          .forEach(names::add);
    }
    for (Table table : tables()) {
      for (Snapshot snapshot : table.snapshots()) {
        try (var tasks = table.newScan().useSnapshot(snapshot.snapshotId()).planFiles()) {
          tasks.forEach(task -> names.remove(task.file().location().replaceFirst(".*/", "")));
        }
      }
    }
    return names;
  }

  /** Differs after any commit, and when a table is made. */
  List<String> metadataLocations() {
    return tables().stream()
        .map(table -> ((HasTableOperations) table).operations().current().metadataFileLocation())
        .sorted()
        .toList();
  }

  private List<Table> tables() {
    return catalog.listTables(Namespace.of("shop")).stream().map(catalog::loadTable).toList();
  }
}
