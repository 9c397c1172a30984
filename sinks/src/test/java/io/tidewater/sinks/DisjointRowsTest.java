package io.tidewater.sinks;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.state.Batch;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DisjointRowsTest {
  private static final Schema SESSIONS =
      new Schema(
          optional(1, "key", Types.TimestampType.withZone()),
          optional(2, "until", Types.TimestampType.withZone()),
          optional(3, "user", Types.LongType.get()),
          optional(4, "version", Types.LongType.get()));

  @TempDir Path scratch;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void ofTwoJobsThatWriteOneSessionAtOnceTheNewerStays(boolean newerCommitsFirst) {
    // The jobs bring their own key, and need no tombstones.
    Rig rig =
        new Rig(SESSIONS, PartitionSpec.unpartitioned(), scratch, Rig.Writes.APPENDS, Map.of());
    try (Rig.Job repair = rig.start(layout(rig, "repair"));
        Rig.Job restate = rig.start(layout(rig, "restate"))) {
      Batch older =
          restate.cut(
              session(1, 0, 5, 1),
              session(1, 10, 20, 1),
              session(1, 22, 30, 1),
              session(1, 30, 40, 1),
              session(2, 10, 20, 1));
      Batch newer = repair.cut(session(1, 5, 30, 2));
      if (newerCommitsFirst) {
        repair.commit(newer);
        restate.commit(older);
      } else {
        restate.commit(older);
        repair.commit(newer);
      }
    }

    assertThat(TestTables.rows(rig.table()))
        .map(row -> row.get(2) + ": " + second(row, 0) + "-" + second(row, 1))
        .containsExactlyInAnyOrder("1: 0-5", "1: 5-30", "1: 30-40", "2: 10-20");
  }

  private static SinkLayout layout(Rig rig, String job) {
    return SinkLayout.of(
            rig.table(),
            Rig.NAME.toString(),
            job,
            SESSIONS,
            List.of("key", "user"),
            List.of("version"))
        .toBuilder()
        .interval(new SinkLayout.Interval("key", "until"))
        .build();
  }

  private static RowData session(long user, long start, long end, long version) {
    return GenericRowData.of(
        TimestampData.fromEpochMillis(start * 1000),
        TimestampData.fromEpochMillis(end * 1000),
        user,
        version);
  }

  private static long second(Record row, int position) {
    return row.get(position, OffsetDateTime.class).toEpochSecond();
  }
}
