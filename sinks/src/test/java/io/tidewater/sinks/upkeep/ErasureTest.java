package io.tidewater.sinks.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.sinks.TestTables;
import io.tidewater.sinks.internal.erasure.ViewRecord;
import io.tidewater.sinks.internal.files.FileJson;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.lineage.Tombstones;
import io.tidewater.sinks.internal.state.Batch;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.TreeMap;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ErasureTest {
  @TempDir Path root;

  @Test
  void aRewriteFromBeforeAnErasureIsVoidButLaterOnesLandBesideHotKeys() {
    try (var warehouse = new Warehouse(root, 3, PartitionSpec.unpartitioned())) {
      warehouse.commit("1@1", "2@1", "3@1", "4@1", "5@1");
      warehouse.commit("1@2", "2@2", "3@2");
      warehouse.commit("9@1");
      RewriteCommit earlier = warehouse.rewriteAll();
      Erasure erasure =
          new Erasure(warehouse.catalog, Warehouse.NAME, 1, List.of(9L), Warehouse.SECRET, root);
      erasure.ban();
      warehouse.commit("8@1");
      warehouse.table().newDelete().deleteFromRowFilter(Expressions.equal("key", 9L)).commit();
      assertThat(earlier.commit()).isEmpty();
      erasure.remove(erasure.ban());

      RewriteCommit later = warehouse.rewriteAll();
      warehouse.commit("8@2");
      assertThat(later.commit()).hasSize(1);
      assertThat(erasure.prove().traces()).isEmpty();
    }
  }

  @Test
  void aRewriteFromBeforeAViewsPurgeIsVoid() {
    try (var warehouse = new Warehouse(root, 3, PartitionSpec.unpartitioned())) {
      warehouse.commit("1@1", "2@1");
      RewriteCommit earlier = warehouse.rewriteAll();
      warehouse.commit("-1@2");
      Table table = warehouse.table();
      ViewRecord.of(table.properties())
          .purging(new TreeMap<>(), SinkTables.refresh(table))
          .writeTo(table);

      assertThat(earlier.commit()).isEmpty();
    }
  }

  @Test
  void tombstonesThatCameAheadOfTheirBatchKeepTheirFile() {
    try (var warehouse = new Warehouse(root, 3, PartitionSpec.unpartitioned())) {
      warehouse.commit("1@1", "2@1", "-3@1");
      Batch pending = warehouse.cut("-2@2");
      Table tombstones = warehouse.tombstones();
      tombstones
          .newAppend()
          .set(Tombstones.BATCH, pending.id())
          .appendFile(FileJson.read(pending.parts().get(0).tombstoneFiles().get(0), tombstones))
          .commit();
      Erasure erasure =
          new Erasure(warehouse.catalog, Warehouse.NAME, 1, List.of(3L), Warehouse.SECRET, root);
      assertThat(erasure.remove(erasure.ban()).pendingFilesDeleted()).isZero();

      warehouse.commit(pending);
      warehouse.restart();
      warehouse.commit("2@1");
      assertThat(warehouse.rows()).containsExactly("1@1");
    }
  }

  @Test
  void positionDeletesAndBoundsThatAreCutShortAreNoTrace() {
    try (var warehouse = new Warehouse(root, 2, PartitionSpec.unpartitioned())) {
      warehouse.table().updateSchema().allowIncompatibleChanges().requireColumn("note").commit();
      warehouse
          .table()
          .updateProperties()
          .set(TableProperties.DEFAULT_WRITE_METRICS_MODE, "truncate(4)")
          .commit();
      warehouse.commit("11@1", "12@1");
      warehouse.commit("12@2");
      Erasure erasure =
          new Erasure(
              warehouse.catalog,
              Warehouse.NAME,
              3,
              List.of(StringData.fromString("of 1")),
              Warehouse.SECRET,
              root);
      erasure.remove(erasure.ban());

      assertThat(erasure.prove().traces()).isEmpty();
      assertThat(warehouse.rows()).containsExactlyInAnyOrder("11@1", "12@2");
    }
  }

  @Test
  void aPendingBatchCannotBringAnErasedSubjectBack() {
    try (var warehouse = new Warehouse(root, 3, PartitionSpec.unpartitioned())) {
      warehouse.commit("1@1", "2@1", "3@1");
      warehouse.commit("1@2", "-4@1");
      Batch pending = warehouse.cut("1@3", "2@2", "-5@1", "-6@1");
      var erasure =
          new Erasure(
              warehouse.catalog, Warehouse.NAME, 1, List.of(1L, 4L, 5L), Warehouse.SECRET, root);
      Instant ban = erasure.ban();
      assertThat(erasure.prove().traces()).isNotEmpty();
      warehouse.commit(pending);
      assertThat(warehouse.rows()).contains("2@2").doesNotContain("1@3");
      assertThat(erasure.remove(ban).pendingFilesDeleted()).isZero();
      warehouse.commit("1@9", "4@9", "-5@9", "2@3", "6@0");

      assertThat(erasure.prove().traces()).isEmpty();
      assertThat(warehouse.rows()).containsExactlyInAnyOrder("2@3", "3@1");
      assertThat(TestTables.rows(warehouse.tombstones()))
          .map(row -> row.get(0))
          .containsExactly(6L);
    }
  }

  @Test
  void aSubjectKeepsItsHash() {
    try (var warehouse = new Warehouse(root, 3, PartitionSpec.unpartitioned())) {
      new Erasure(warehouse.catalog, Warehouse.NAME, 1, List.of(7L), Warehouse.SECRET, root).ban();

      assertThat(
              TestTables.rows(
                  warehouse.catalog.loadTable(TableIdentifier.parse(Warehouse.NAME + "_erasures"))))
          .map(row -> row.get(2))
          .containsOnly("fbea5168dceefb2686c6e6a0b9ee441d");
      assertThat(warehouse.table().properties())
          .containsEntry("tidewater.erased.secret-check", "8185fec671264a9f9f850371f12e26b6");
      assertThatThrownBy(() -> ErasedSubjects.of(warehouse.catalog, warehouse.table(), "another"))
          .hasMessageContaining("TIDEWATER_SECRET");
    }
  }
}
