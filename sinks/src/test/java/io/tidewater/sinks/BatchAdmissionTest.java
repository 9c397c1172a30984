package io.tidewater.sinks;

import static io.tidewater.sinks.Orders.delete;
import static io.tidewater.sinks.Orders.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.sinks.internal.commit.CommitDraft;
import io.tidewater.sinks.internal.commit.TableCommitter.Origin;
import io.tidewater.sinks.internal.files.FileJson;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.state.Batch;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.sinks.progress.OffsetRange;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.sinks.progress.TopicPosition;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the committer takes, skips and refuses, and what the table then says of its progress. */
class BatchAdmissionTest {
  private Rig rig;
  private Rig.Job job;

  @BeforeEach
  void start(@TempDir Path scratch) {
    rig = new Rig(Orders.SCHEMA, PartitionSpec.unpartitioned(), scratch);
    job = rig.start("live");
  }

  @AfterEach
  void stop() {
    job.close();
  }

  @Test
  void aSecondCopyIsStoppedEvenWithoutOffsets() {
    try (Rig.Job copy = rig.start("live")) {
      job.commit(row(1, 1));
      assertThatThrownBy(() -> copy.commit(row(2, 1)))
          .isInstanceOf(TableConflictException.class)
          .hasMessageContainingAll("db.rows", "second copy", "--from-table");
    }
    job.commit(row(3, 1));
    assertThat(Orders.in(rig.table())).containsExactly("1@1", "3@1");
  }

  @Test
  void batchesThatAreInAreSkippedAndAnEmptyOneMakesNoSnapshot() {
    List<Batch> batches = List.of(job.cut(row(1, 1)), job.cut(), job.cut(row(2, 1)));
    batches.forEach(batch -> job.committer.commit(batch, Origin.LIVE));
    batches.forEach(batch -> job.committer.commit(batch, Origin.RESTORED));
    assertThat(rig.table().snapshots()).hasSize(2);
  }

  @Test
  void aRestoredBatchWhoseFileIsGoneIsRefused() {
    Batch batch = job.cut(row(1, 1));
    Table table = rig.table();
    String file = FileJson.read(batch.parts().get(0).dataFiles().get(0), table).location();
    table.io().deleteFile(file);
    assertThatThrownBy(() -> job.committer.commit(batch, Origin.RESTORED))
        .isInstanceOf(TableConflictException.class)
        .hasMessageContaining(file);
  }

  @Test
  void offsetsMustGoOnWhereTheTableIs() {
    Progress at10 = Progress.NONE.after(read("id", 0, 0, 10), null);
    assertThat(at10.misfit(read("id", 0, 10, 12))).isEmpty();
    assertThat(at10.misfit(read("id", 0, 11, 12)))
        .get()
        .asString()
        .contains("orders-0", "11", "10");
    assertThat(at10.misfit(read("id", 0, 9, 12))).isPresent();
    assertThat(at10.misfit(read("another id", 0, 10, 12))).isPresent();
    assertThat(at10.misfit(read("another id", 1, 0, 2))).isEmpty();
    assertThat(at10.after(read("another id", 1, 0, 2), null).misfit(read("id", 0, 2, 3)))
        .isPresent();
  }

  @Test
  void aRollbackRewindsTombstonesToo() {
    job.commit(row(1, 1));
    long before = rig.table().currentSnapshot().snapshotId();
    job.commit(delete(1, 9), delete(2, 9));
    rig.table().manageSnapshots().rollbackTo(before).commit();

    assertThatThrownBy(() -> job.commit()).hasMessageContaining("rolled back");
    try (Rig.Job again = rig.start("live")) {
      again.commit(row(2, 2));
    }
    assertThat(Orders.in(rig.table())).containsExactly("1@1", "2@2");
  }

  @Test
  void rowsJudgedAgainstACommitThatWasRolledBackAreNotLost() {
    job.commit(row(1, 1));
    long before = rig.table().currentSnapshot().snapshotId();
    try (Rig.Job repair = rig.start("repair")) {
      repair.commit(row(1, 9));
    }
    Batch lostToNine = job.cut(row(1, 5), row(2, 1));
    rig.table().manageSnapshots().rollbackTo(before).commit();
    assertThatThrownBy(() -> job.committer.commit(lostToNine, Origin.LIVE))
        .hasMessageContaining("rolled back under the running job");
  }

  @Test
  void aWriterWhoseBaseWasRolledBackFindsTheRowsThatCameBack() {
    job.commit(row(1, 1), row(2, 1));
    long before = rig.table().currentSnapshot().snapshotId();
    try (Rig.Job repair = rig.start("repair")) {
      repair.commit(row(1, 9));
    }
    try (Rig.Job restarted = rig.start("live")) {
      rig.table().manageSnapshots().rollbackTo(before).commit();
      restarted.commit(row(1, 7));
    }
    assertThat(Orders.in(rig.table())).containsExactly("1@7", "2@1");
  }

  @Test
  void progressOutlivesTheSnapshotThatHeldIt() {
    job.commit(row(1, 1));
    rig.table().newAppend().commit();
    rig.table().expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(1).commit();
    assertThat(rig.table().snapshots()).hasSize(1);
    assertThat(TableProgress.of(rig.table(), "live").batch().number()).isEqualTo(1);
  }

  @Test
  void aRollbackToBeforeTheFirstBatchLeavesNoProgress() {
    rig.table().newAppend().commit();
    long first = rig.table().currentSnapshot().snapshotId();
    rig.table().newAppend().commit();
    long second = rig.table().currentSnapshot().snapshotId();
    job.commit(row(1, 1));
    rig.table().expireSnapshots().expireSnapshotId(first).commit();
    rig.table().manageSnapshots().rollbackTo(second).commit();
    assertThat(TableProgress.of(rig.table(), "live")).isEqualTo(Progress.NONE);
  }

  @Test
  void progressThatCannotBeKnownIsNotGuessed() {
    job.commit(row(1, 1));
    long ours = rig.table().currentSnapshot().snapshotId();
    rig.table().newAppend().commit();
    long foreign = rig.table().currentSnapshot().snapshotId();
    job.commit(row(2, 1));
    rig.table().expireSnapshots().expireSnapshotId(ours).commit();
    rig.table().manageSnapshots().rollbackTo(foreign).commit();
    loseEarlierMetadata();
    assertThatThrownBy(() -> TableProgress.of(rig.table(), "live"))
        .hasMessageContaining("has expired");
  }

  @Test
  void aTableWithEqualityDeletesIsRefused() {
    job.commit(row(1, 1));
    rig.table()
        .newRowDelta()
        .addDeletes(
            FileMetadata.deleteFileBuilder(PartitionSpec.unpartitioned())
                .ofEqualityDeletes(1)
                .withPath("equality.parquet")
                .withFormat(FileFormat.PARQUET)
                .withFileSizeInBytes(1)
                .withRecordCount(1)
                .build())
        .commit();
    assertThatThrownBy(() -> job.commit(row(2, 1)))
        .isInstanceOf(TableConflictException.class)
        .hasMessageContaining("equality deletes");
  }

  @Test
  void propertiesThatARollbackLeftBehindAreNotTrusted() {
    job.commit(row(1, 1));
    long first = rig.table().currentSnapshot().snapshotId();
    job.commit(row(2, 1));
    rig.table().manageSnapshots().rollbackTo(first).commit();
    rig.table().newAppend().commit();
    rig.table().expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(1).commit();
    loseEarlierMetadata();

    assertThatThrownBy(() -> TableProgress.of(rig.table(), "live"))
        .hasMessageContaining("has expired");
  }

  @Test
  void aRowThatAnotherEngineDeletedNoLongerBeatsOlderOnes() {
    job.commit(row(1, 5));
    rig.table().newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    job.commit(row(1, 4));
    assertThat(Orders.in(rig.table())).containsExactly("1@4");
  }

  @Test
  void aCommitThatIsStillOnItsWayCannotLandBehindAFence() {
    job.commit(row(1, 1));
    Table ofKilledJob = rig.table();
    CommitDraft late = new CommitDraft(ofKilledJob, SinkTables.refresh(ofKilledJob));
    late.table().newAppend().commit();

    TableProgress.fence(rig.table());

    assertThatThrownBy(late::publish).isInstanceOf(CommitFailedException.class);
    job.commit(row(2, 1));
    assertThat(rig.table().snapshots()).hasSize(2);
  }

  private void loseEarlierMetadata() {
    Table table = rig.table();
    SinkTables.refresh(table).previousFiles().forEach(entry -> table.io().deleteFile(entry.file()));
  }

  private static Advance read(String topicId, int epoch, long from, long to) {
    return new Advance(
        Map.of("orders", new TopicPosition(topicId, epoch, Map.of(0, from))),
        List.of(new OffsetRange("orders", 0, from, to)),
        Map.of(),
        List.of());
  }
}
