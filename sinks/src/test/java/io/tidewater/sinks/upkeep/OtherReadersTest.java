package io.tidewater.sinks.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.internal.files.FileJson;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.MetadataTableType;
import org.apache.iceberg.MetadataTableUtils;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What upkeep leaves for engines that read a table's changes, lineage and manifests. */
class OtherReadersTest {
  @TempDir Path root;

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void aRewriteThatDropsRowsIsAnOverwrite(int format) {
    try (var warehouse = new Warehouse(root, format, PartitionSpec.unpartitioned())) {
      warehouse.commit("1@1", "2@1", "3@1", "9@1");
      warehouse.commit("1@2");
      MaintainedTable kept = MaintainedTable.load(warehouse.catalog, Warehouse.NAME);
      var base = kept.refresh();
      FileRewrite.Sieve withoutNine = (file, columns) -> row -> !row.getField("key").equals(9L);
      FileRewrite rewrite = FileRewrite.of(kept.at(base), warehouse.files(), withoutNine, root);
      warehouse.commit("2@2");

      assertThat(new RewriteCommit(kept, base, List.of(rewrite)).commit()).hasSize(1);

      assertThat(warehouse.table().currentSnapshot().operation()).isEqualTo("overwrite");
      assertThat(warehouse.rows()).containsExactlyInAnyOrder("1@2", "2@2", "3@1");
    }
  }

  @Test
  void aRowWasLastUpdatedAtItsDataSequenceNumber() throws IOException {
    try (var warehouse = new Warehouse(root, 3, PartitionSpec.unpartitioned())) {
      warehouse.commit("1@1");
      DataFile first = warehouse.files().get(0).file();
      warehouse.commit("2@1");
      // As Spark commits a rewrite: under the sequence number that it started from.
      Table table = warehouse.table();
      DataFile other = FileJson.read(warehouse.cut("3@1").parts().get(0).dataFiles().get(0), table);
      table.newRewrite().deleteFile(first).addFile(other).dataSequenceNumber(1).commit();

      assertThat(warehouse.rewriteAll().commit()).hasSize(1);

      try (var rows =
          IcebergGenerics.read(warehouse.table())
              .project(MetadataColumns.schemaWithRowLineage(Warehouse.SCHEMA))
              .build()) {
        assertThat(rows)
            .map(
                row -> row.getField("key") + " at " + row.getField("_last_updated_sequence_number"))
            .containsExactlyInAnyOrder("3 at 1", "2 at 2");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void mergedManifestsNameTheSnapshotThatAddedEachFile(int format) throws IOException {
    try (var warehouse = new Warehouse(root, format, PartitionSpec.unpartitioned())) {
      warehouse.commit("1@1", "2@1", "3@1");
      warehouse.commit("4@1", "5@1", "1@2");
      warehouse.commit("4@2");
      warehouse.commit("2@2");
      Map<String, Long> before = addedBy(warehouse.table());
      MaintainedTable kept = MaintainedTable.load(warehouse.catalog, Warehouse.NAME);

      for (int round = 0; round < 2; round++) {
        assertThat(ManifestRewriter.rewrite(kept, ManifestRewriter::all)).isGreaterThan(1);
        assertThat(addedBy(warehouse.table())).hasSize(6).isEqualTo(before);
      }
    }
  }

  /** The snapshot of each live entry, by its file. */
  private static Map<String, Long> addedBy(Table table) throws IOException {
    Table entries =
        MetadataTableUtils.createMetadataTableInstance(table, MetadataTableType.ENTRIES);
    Map<String, Long> snapshots = new HashMap<>();
    try (var tasks = entries.newScan().planFiles()) {
      for (FileScanTask task : tasks) {
        try (var rows = task.asDataTask().rows()) {
          for (StructLike entry : rows) {
            boolean isRemoved = entry.get(0, Integer.class) == 2;
            if (!isRemoved) {
              String path = entry.get(4, StructLike.class).get(1, String.class);
              snapshots.put(path, entry.get(1, Long.class));
            }
          }
        }
      }
    }
    return snapshots;
  }
}
