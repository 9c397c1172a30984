package io.tidewater.sinks.simulation;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.sinks.Rig;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.TestTables;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.state.Batch;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.sinks.progress.OffsetRange;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.sinks.progress.TopicPosition;
import io.tidewater.sinks.upkeep.Chore;
import io.tidewater.sinks.upkeep.Rollback;
import io.tidewater.sinks.upkeep.Upkeep;
import io.tidewater.sinks.upkeep.UpkeepPolicy;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Another engine has expired every snapshot of the job. Progress is right, or the job stops. */
class ExpiredHistoryTest {
  private static final Schema SCHEMA =
      new Schema(
          optional(1, "key", Types.LongType.get()),
          optional(2, "version", Types.LongType.get()),
          optional(3, "_kafka_topic", Types.StringType.get()),
          optional(4, "_kafka_partition", Types.IntegerType.get()),
          optional(5, "_kafka_epoch", Types.IntegerType.get()),
          optional(6, "_kafka_offset", Types.LongType.get()));

  @TempDir Path scratch;
  private Rig rig;
  private Rig.Job job;
  private long atFive;
  private long atTen;

  @BeforeEach
  void ingestTen() {
    rig =
        new Rig(
            SCHEMA,
            PartitionSpec.unpartitioned(),
            scratch,
            Rig.Writes.UPSERTS,
            Map.of("format-version", "2"));
    job = rig.start("live");
    atFive = ingest(0, 5);
    atTen = ingest(5, 10);
  }

  @AfterEach
  void stop() {
    job.close();
  }

  @ParameterizedTest
  @EnumSource
  void rewritesAndExpiryKeepTheOffsetsTheTombstonesAndTheRunningJob(Forgetting engine)
      throws IOException {
    RowData delete = row(3, 99, 10);
    delete.setRowKind(RowKind.DELETE);
    job.commit(job.cut(read(10, 12), delete, row(11, 1, 11)));
    Batch underWay = job.cut(read(12, 13), row(12, 1, 12));
    rewriteWithout(offset -> offset == 0);
    rewriteWithout(offset -> offset == 9);
    engine.expireAllBut(1, rig.table());

    assertThat(offset()).isEqualTo(12);
    job.commit(underWay);
    job.commit(job.cut(read(13, 15), row(3, 50, 13), row(1, 2, 14)));
    assertThat(keys()).containsExactlyInAnyOrder(1L, 2L, 4L, 5L, 6L, 7L, 8L, 11L, 12L);
  }

  @ParameterizedTest
  @EnumSource
  void aRollbackIsNotHiddenByLaterCommitsAndExpiry(Forgetting engine) throws IOException {
    rig.table().manageSnapshots().rollbackTo(atFive).commit();
    rewriteWithout(offset -> offset == 0);
    rewriteWithout(offset -> offset == 1);
    engine.expireAllBut(1, rig.table());

    assertThatThrownBy(() -> ingest(10, 11))
        .isInstanceOf(TableConflictException.class)
        .hasMessageContainingAll("rolled back", "--from-table");
    if (engine.keepsLog()) {
      assertThat(offset()).isEqualTo(5);
    } else {
      assertThatThrownBy(this::offset).hasMessageContaining("unset the table property");
      rig.table().updateProperties().remove("tidewater.progress.version").commit();
    }
    job.close();
    job = rig.start("live");
    ingest(5, 10);
    assertThat(keys()).containsExactlyInAnyOrder(2L, 3L, 4L, 5L, 6L, 7L, 8L, 9L);
  }

  @ParameterizedTest
  @EnumSource
  void aDeleteOfTheWholeLastCommitNeedsTheLogOrTheUsersWord(Forgetting engine) throws IOException {
    rewriteWithout(offset -> offset >= 5);
    rig.table().newAppend().commit();
    engine.expireAllBut(1, rig.table());

    if (!engine.keepsLog()) {
      assertThatThrownBy(this::offset).hasMessageContaining("trust-progress-of to " + atTen);
      rig.table().updateProperties().set("trust-progress-of", "" + atTen).commit();
    }
    assertThat(offset()).isEqualTo(10);
  }

  @Test
  void aCommitWithoutRowsIsWitnessedByTheOneBefore() {
    job.commit(job.cut(read(10, 12)));
    rig.table().newAppend().commit();
    Forgetting.EVERYTHING.expireAllBut(1, rig.table());

    assertThat(offset()).isEqualTo(12);
  }

  @Test
  void propertiesThatAreBehindTheRowsAreNotTrusted() {
    Rollback.to(rig.catalog(), Rig.NAME.toString(), atFive);
    rig.table().manageSnapshots().setCurrentSnapshot(atTen).commit();
    rig.table().newAppend().commit();
    Forgetting.EVERYTHING.expireAllBut(1, rig.table());

    assertThatThrownBy(this::offset).isInstanceOf(TableConflictException.class);
  }

  @Test
  void ownExpiryNotesThatThePropertiesStillHold() throws IOException {
    rewriteWithout(offset -> offset >= 5);
    rig.table().newAppend().commit();
    rig.table().updateProperties().set("history.expire.max-snapshot-age-ms", "0").commit();
    new Upkeep(rig.catalog(), Rig.NAME.toString(), scratch)
        .run(new UpkeepPolicy(UpkeepPolicy.Effort.THOROUGH, Duration.ZERO), Set.of(Chore.EXPIRE));
    rig.table().newAppend().commit();
    Forgetting.METADATA_LOG.expireAllBut(1, rig.table());

    assertThat(offset()).isEqualTo(10);
  }

  @Test
  void aTableThatWasReplacedHasNoProgress() {
    var table = SinkTables.operations(rig.table());
    table.commit(
        table.current(), TableMetadata.buildFrom(table.current()).removeRef("main").build());
    rig.table().newAppend().commit();
    Forgetting.PARENT_IDS.expireAllBut(1, rig.table());

    assertThat(offset()).isZero();
  }

  private long ingest(long from, long to) {
    job.commit(
        job.cut(
            read(from, to),
            LongStream.range(from, to)
                .mapToObj(each -> row(each, 1, each))
                .toArray(RowData[]::new)));
    return rig.table().currentSnapshot().snapshotId();
  }

  private void rewriteWithout(LongPredicate offsets) throws IOException {
    new Outsider(rig.table(), new Random(0))
        .overwriteWithout(row -> offsets.test(row.get(5, Long.class)));
  }

  private long offset() {
    return SimulatedJob.offsetIn(TableProgress.of(rig.table(), "live"));
  }

  private List<Long> keys() {
    return TestTables.rows(rig.table()).stream().map(row -> row.get(0, Long.class)).toList();
  }

  private static RowData row(long key, long version, long offset) {
    return GenericRowData.of(key, version, StringData.fromString(SimulatedJob.TOPIC), 0, 0, offset);
  }

  private static Advance read(long from, long to) {
    return new Advance(
        Map.of(SimulatedJob.TOPIC, new TopicPosition("id", 0, Map.of(0, from))),
        List.of(new OffsetRange(SimulatedJob.TOPIC, 0, from, to)),
        Map.of(),
        List.of());
  }
}
