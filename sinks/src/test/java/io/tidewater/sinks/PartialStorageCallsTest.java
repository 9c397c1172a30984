package io.tidewater.sinks;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.internal.state.Batch;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What partial updates ask of the store. */
@Execution(ExecutionMode.CONCURRENT)
@Tag("slow")
class PartialStorageCallsTest {
  private static final int KEYS = 3_000;
  private static final Schema SCHEMA =
      TypeUtil.join(
          Orders.SCHEMA,
          new Schema(
              optional(3, "a", Types.StringType.get()), optional(4, "b", Types.StringType.get())));

  @TempDir Path scratch;
  private final Random random = new Random(1);
  private long version;

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void aSteadyStreamReadsNoDataFileAndItsWriterNoDeleteFile(int format) {
    Rig rig =
        new Rig(
            SCHEMA,
            PartitionSpec.unpartitioned(),
            scratch,
            Rig.Writes.UPSERTS,
            Map.of("format-version", "" + format));
    try (Rig.Job job = rig.startPartial("live")) {
      Deque<Batch> batches = new ArrayDeque<>(List.of(updates(job)));
      for (int round = 0; round < 6; round++) {
        assertThat(rig.calls.during(() -> batches.add(updates(job))))
            .containsKey("write data file")
            .doesNotContainKeys("read data file", "read delete file");
        assertThat(rig.calls.during(() -> job.commit(batches.remove())))
            .doesNotContainKey("read data file");
      }
    }
  }

  @Test
  void afterARestartEachFileIsReadIntoTheCacheOnce() {
    Rig rig = new Rig(SCHEMA, PartitionSpec.unpartitioned(), scratch);
    try (Rig.Job job = rig.startPartial("live")) {
      job.commit(updates(job));
      job.commit(updates(job));
    }
    try (Rig.Job job = rig.startPartial("live")) {
      assertThat(rig.calls.during(() -> job.commit(updates(job))))
          .containsEntry("read data file", 2);
      assertThat(rig.calls.during(() -> job.commit(updates(job))))
          .doesNotContainKey("read data file");
    }
  }

  @Test
  void theCacheOutlastsACompactionOfWhichOnlyTheKeysAreRead() {
    Rig rig = new Rig(SCHEMA, PartitionSpec.unpartitioned(), scratch);
    try (Rig.Job job = rig.startPartial("live")) {
      for (int round = 0; round < 3; round++) {
        job.commit(updates(job));
      }
      Batch racing = updates(job);
      rig.compact();

      // The keys of its own rows and tombstones, and of the copy.
      assertThat(rig.calls.during(() -> job.commit(racing)))
          .containsEntry("read data file", 3)
          .doesNotContainKey("write data file");
      assertThat(rig.calls.during(() -> job.commit(updates(job))))
          .containsEntry("read data file", 1);
      assertThat(rig.calls.during(() -> job.commit(updates(job))))
          .doesNotContainKey("read data file");
    }
  }

  /** Some are late, and a few are deletes. */
  private Batch updates(Rig.Job job) {
    for (int i = 0; i < KEYS / 2; i++) {
      StringData value = StringData.fromString("v".repeat(random.nextInt(40)));
      RowData row =
          GenericRowData.of(
              (long) random.nextInt(KEYS), ++version - random.nextInt(KEYS), value, value);
      job.send(i % 50 == 0 ? new Change.Delete(row) : new Change.Partial(row, List.of(2 + i % 2)));
    }
    return job.cut();
  }
}
