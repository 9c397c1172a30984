package io.tidewater.sinks.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.TestTables;
import io.tidewater.sinks.internal.files.RecordSorter;
import io.tidewater.sinks.internal.lineage.Tombstones;
import io.tidewater.sinks.internal.state.Batch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompactionTest {
  @TempDir Path root;

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void deletesThatArriveMeanwhileAreCarriedOver(int format) {
    try (var warehouse = new Warehouse(root, format, PartitionSpec.unpartitioned())) {
      warehouse.table().replaceSortOrder().desc("key").commit();
      warehouse.commit("1@1", "2@1", "3@1");
      warehouse.commit("4@1", "5@1", "1@2");
      RewriteCommit commit = warehouse.rewriteAll();
      warehouse.commit("2@2", "-4@2");
      Batch pending = warehouse.cut("3@2");

      assertThat(commit.commit()).hasSize(1);
      assertThat(warehouse.table().currentSnapshot().operation()).isEqualTo("replace");
      assertThat(warehouse.rows())
          .containsExactlyInAnyOrder("5@1", "3@1", "1@2", "2@2")
          .containsSubsequence("5@1", "3@1", "1@2");
      warehouse.commit(pending);
      warehouse.commit("5@0", "1@3", "4@1");
      assertThat(warehouse.rows()).containsExactlyInAnyOrder("5@1", "3@2", "1@3", "2@2");
    }
  }

  @Test
  void aFileThatIsGoneTakesItsRowsWithIt() {
    try (var warehouse = new Warehouse(root, 3, PartitionSpec.unpartitioned())) {
      warehouse.commit("1@1", "2@1", "3@1");
      warehouse.commit("1@2");
      RewriteCommit commit = warehouse.rewriteAll();
      warehouse.commit("1@3");

      assertThat(commit.commit()).hasSize(1);
      assertThat(warehouse.rows()).containsExactlyInAnyOrder("1@3", "2@1", "3@1");
    }
  }

  @Test
  void aRollbackVoidsARewrite() {
    try (var warehouse = new Warehouse(root, 3, PartitionSpec.unpartitioned())) {
      warehouse.commit("1@1", "2@1", "3@1");
      warehouse.commit("4@1");
      long before = warehouse.table().currentSnapshot().snapshotId();
      warehouse.commit("-1@2");
      RewriteCommit commit = warehouse.rewriteAll();
      Rollback.to(warehouse.catalog, Warehouse.NAME, before);

      assertThat(commit.commit()).isEmpty();
      assertThat(warehouse.rows()).containsExactlyInAnyOrder("1@1", "2@1", "3@1", "4@1");
      assertThat(TestTables.rows(warehouse.tombstones())).isEmpty();
    }
  }

  @Test
  void rowsKeepTheirLineageAndAreNotRewrittenAgain() throws IOException {
    try (var warehouse =
        new Warehouse(
            root, 3, PartitionSpec.builderFor(Warehouse.SCHEMA).bucket("key", 2).build())) {
      for (int key = 0; key < 8; key++) {
        warehouse.commit(key + "@1");
      }
      Set<String> lineage = lineage(warehouse);

      assertThat(warehouse.tidy(Chore.COMPACT, Chore.MANIFESTS))
          .first()
          .extracting(Outcome::count)
          .isEqualTo(8L);
      assertThat(warehouse.files()).hasSize(2);
      assertThat(lineage(warehouse))
          .hasSize(8)
          .isEqualTo(lineage)
          .noneMatch(row -> row.contains("null"));
      assertThat(warehouse.tidy(Chore.COMPACT, Chore.MANIFESTS)).isEmpty();
    }
  }

  @Test
  void sortingSpillsToDisk() throws IOException {
    List<Long> sorted = new ArrayList<>();
    try (var sorter =
        new RecordSorter(
            Warehouse.SCHEMA,
            SortOrder.builderFor(Warehouse.SCHEMA).asc("key").build(),
            root,
            10_000)) {
      for (long i = 0; i < 500; i++) {
        sorter.add(GenericRecord.create(Warehouse.SCHEMA).copy("key", i * 7 % 500));
      }
      assertThat(root.toFile().list()).hasSizeGreaterThan(3);
      sorter.drain(record -> sorted.add((Long) record.get(0)));
    }
    assertThat(sorted).hasSize(500).isSorted().doesNotHaveDuplicates();
    assertThat(root).isEmptyDirectory();
  }

  @Test
  void tombstonesGoOnlyOnceTheirCommitIsPastTheRetention() {
    try (var warehouse = new Warehouse(root, 3, PartitionSpec.unpartitioned())) {
      warehouse.commit("-1@5");
      warehouse.commit("-2@5");
      warehouse.tombstones().updateProperties().set(Tombstones.RETENTION, "3600000").commit();
      warehouse.tidy(Chore.TOMBSTONES);
      warehouse.commit("1@4");
      assertThat(warehouse.rows()).isEmpty();

      warehouse.tombstones().updateProperties().set(Tombstones.RETENTION, "1").commit();
      warehouse.tidy(Chore.TOMBSTONES);
      assertThat(TestTables.rows(warehouse.tombstones())).isEmpty();
      warehouse.commit("1@4");
      assertThat(warehouse.rows()).containsExactly("1@4");
    }
  }

  private static Set<String> lineage(Warehouse warehouse) throws IOException {
    Set<String> rows = new HashSet<>();
    try (CloseableIterable<Record> records =
        IcebergGenerics.read(warehouse.table())
            .project(MetadataColumns.schemaWithRowLineage(Warehouse.SCHEMA))
            .build()) {
      records.forEach(record -> rows.add(record.toString()));
    }
    return rows;
  }
}
