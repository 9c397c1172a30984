package io.tidewater.sinks.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tidewater.sinks.internal.commit.MaintenanceTurns;
import io.tidewater.sinks.internal.state.Batch;
import io.tidewater.sinks.progress.TableProgress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.exceptions.NotFoundException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CleanUpTest {
  @TempDir Path root;

  @Test
  void expiryKeepsTagsAndTheirFilesAndTheProgress() {
    try (var warehouse = new Warehouse(root, 3, PartitionSpec.unpartitioned())) {
      warehouse.commit("1@1", "2@1", "-9@1");
      long tagged = warehouse.table().currentSnapshot().snapshotId();
      warehouse.table().manageSnapshots().createTag("kept", tagged).commit();
      warehouse.commit("1@2", "-8@1");
      warehouse.commit("3@1", "-7@1");
      warehouse.table().updateProperties().set(TableProperties.MAX_SNAPSHOT_AGE_MS, "1").commit();
      warehouse.tidy(Chore.COMPACT, Chore.TOMBSTONES, Chore.MANIFESTS, Chore.EXPIRE);

      assertThat(warehouse.table().snapshots()).hasSize(2);
      assertThat(IcebergGenerics.read(warehouse.table()).useSnapshot(tagged).build()).hasSize(2);
      assertThat(TableProgress.of(warehouse.table(), "live").batch().number()).isEqualTo(3);
      warehouse.restart();
      warehouse.commit("7@0", "8@0", "9@0", "2@2");
      assertThat(warehouse.rows()).containsExactlyInAnyOrder("1@2", "2@2", "3@1");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aWriterSeesARollbackWhoseSnapshotsHaveExpired(int commitsAfterIt) {
    try (Warehouse house = new Warehouse(root.resolve("own"), 3, PartitionSpec.unpartitioned())) {
      house.table().updateProperties().set(TableProperties.MAX_SNAPSHOT_AGE_MS, "0").commit();
      house.commit("1@1", "2@1");
      Snapshot before = house.table().currentSnapshot();
      house.restartAs("repair");
      house.commit("1@5");
      house.restart();

      house.table().manageSnapshots().rollbackTo(before.snapshotId()).commit();
      for (int i = 0; i < commitsAfterIt; i++) {
        house.table().newAppend().commit();
      }
      await()
          .until(
              () -> System.currentTimeMillis() > house.table().currentSnapshot().timestampMillis());
      house.tidy(Chore.EXPIRE);
      assertThat(house.table().snapshots()).hasSize(1);
      house.commit("1@7");

      assertThat(house.rows()).containsExactlyInAnyOrder("1@7", "2@1");
      assertThat(house.table().properties()).containsEntry("tidewater.undone.v1", "2-2");
    }
  }

  @Test
  void expiryAfterAnotherEnginesRollbackKeepsTheRewoundProgress() {
    try (var warehouse = new Warehouse(root, 3, PartitionSpec.unpartitioned())) {
      warehouse.commit("1@1");
      long first = warehouse.table().currentSnapshot().snapshotId();
      warehouse.commit("2@1");
      Table table = warehouse.table();
      table.manageSnapshots().rollbackTo(first).commit();
      table.newAppend().commit();
      table.newAppend().commit();
      table.updateProperties().set(TableProperties.MAX_SNAPSHOT_AGE_MS, "1").commit();
      warehouse.tidy(Chore.EXPIRE);

      assertThat(warehouse.table().snapshots()).hasSize(1);
      assertThat(TableProgress.of(warehouse.table(), "live").batch().number()).isEqualTo(1);
    }
  }

  @Test
  void orphanRemovalSparesWhatMayYetBeCommittedAndOtherTables() throws IOException {
    try (var warehouse = new Warehouse(root, 3, PartitionSpec.unpartitioned())) {
      warehouse.commit("1@1");
      warehouse.restart();
      Batch ofNewAttempt = warehouse.cut("2@1", "-3@1");
      Path folder = root.resolve("db/rows");
      List<Path> orphans =
          List.of(
              plant(folder, "data/x=1/stray.parquet"),
              plant(folder, "metadata/stray.avro"),
              plant(folder, "data/tw1-live-0000000001abc-1-1-any_0.parquet"));
      List<Path> others =
          List.of(
              plant(folder, "inner/data/a.parquet"),
              plant(folder, "data/inner/data/a.parquet"),
              plant(folder, "data/inner/metadata/v1.metadata.json"));
      ageEverything();
      Path young = plant(folder, "data/young.parquet");

      warehouse.tidy(Chore.ORPHANS);
      assertThat(orphans).noneMatch(Files::exists);
      assertThat(others).allMatch(Files::exists);
      assertThat(young).exists();
      warehouse.commit(ofNewAttempt);
      Batch ofSameAttempt = warehouse.cut("4@1");
      ageEverything();
      warehouse.tidy(Chore.ORPHANS);
      warehouse.commit(ofSameAttempt);
      warehouse.restart();
      warehouse.commit("3@0");
      assertThat(warehouse.rows()).containsExactlyInAnyOrder("1@1", "2@1", "4@1");
    }
  }

  @Test
  void aWriterWhoseBaseExpiresUnderItGoesOn() {
    try (var warehouse = new Warehouse(root, 3, PartitionSpec.unpartitioned())) {
      warehouse.commit("1@5", "2@5", "3@5");
      warehouse.commit("3@6");
      warehouse.send("4@1").flush();
      warehouse.table().updateProperties().set(TableProperties.MAX_SNAPSHOT_AGE_MS, "1").commit();
      warehouse.tidy(Chore.COMPACT, Chore.EXPIRE);

      // To see whether the stored row still beats this one, the writer reads deletes that are gone.
      warehouse.commit("1@4", "2@6");
      assertThat(warehouse.rows()).containsExactlyInAnyOrder("1@5", "2@6", "3@6", "4@1");
    }
  }

  @Test
  void theStreamHoldsBackWhileUpkeepHasItsTurn() throws Exception {
    try (var warehouse = new Warehouse(root, 3, PartitionSpec.unpartitioned())) {
      warehouse.commit("1@1");
      warehouse.commit("2@1");
      Batch next = warehouse.cut("3@1");
      MaintenanceTurns.ask(warehouse.table(), Duration.ofSeconds(10));
      Thread stream = new Thread(() -> warehouse.commit(next));
      stream.start();
      await()
          .until(
              () ->
                  !stream.isAlive()
                      || Arrays.stream(stream.getStackTrace())
                          .anyMatch(frame -> frame.getMethodName().equals("parkNanos")));
      assertThat(warehouse.rows()).hasSize(2);

      warehouse.tidy(Chore.COMPACT);
      stream.join();
      assertThat(warehouse.table().snapshots())
          .map(Snapshot::operation)
          .containsExactly("append", "append", "replace", "append");
      assertThat(warehouse.table().properties()).doesNotContainKey(MaintenanceTurns.PROPERTY);
    }
  }

  @Test
  void aWriterDoesNotStartWithoutALiveFile() {
    try (var warehouse = new Warehouse(root, 3, PartitionSpec.unpartitioned())) {
      warehouse.commit("1@1");
      warehouse.table().io().deleteFile(warehouse.files().get(0).file().location());

      assertThatThrownBy(warehouse::restart).isInstanceOf(NotFoundException.class);
    }
  }

  @Test
  void aLiveFileIsKnownUnderAnotherSpelling() throws IOException {
    try (var warehouse = new Warehouse(root, 3, PartitionSpec.unpartitioned())) {
      Path file = plant(root.resolve("db/rows"), "data/other.parquet");
      warehouse
          .table()
          .newAppend()
          .appendFile(
              DataFiles.builder(PartitionSpec.unpartitioned())
                  .withPath("file://" + file)
                  .withFileSizeInBytes(1)
                  .withRecordCount(1)
                  .build())
          .commit();
      ageEverything();

      assertThat(warehouse.tidy(Chore.ORPHANS)).isEmpty();
      assertThat(file).exists();
    }
  }

  private static Path plant(Path folder, String name) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    return Files.writeString(folder.resolve(name), "x");
  }

  private void ageEverything() throws IOException {
    try (Stream<Path> files = Files.walk(root)) {
      for (Path file : files.toList()) {
        Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofDays(30))));
      }
    }
  }
}
