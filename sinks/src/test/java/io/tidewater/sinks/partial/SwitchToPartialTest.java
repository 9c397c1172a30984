package io.tidewater.sinks.partial;

import static io.tidewater.sinks.partial.TextRows.SCHEMA;
import static io.tidewater.sinks.partial.TextRows.partial;
import static io.tidewater.sinks.partial.TextRows.whole;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.Rig;
import io.tidewater.sinks.internal.settings.SinkLayout;
import java.nio.file.Path;
import org.apache.iceberg.PartitionSpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What becomes of the nulls in rows that were written whole. */
class SwitchToPartialTest {
  @TempDir Path scratch;

  /** The row of key 1 was sent with a null, and that of key 2 without the field. */
  @Test
  void onceTheRecordsAreReadAgainTheTableIsTheirFoldInEitherOrder() {
    Rig rig = new Rig(SCHEMA, PartitionSpec.unpartitioned(), scratch);
    try (Rig.Job job = rig.start("live")) {
      job.send(whole("1@5 a=a5"), whole("2@5 a=a5"), whole("3@5 a=a5"), whole("4@5 a=a5")).commit();
    }
    try (Rig.Job job = rig.startPartial("live")) {
      job.send(
              partial("1@3 b=b3"),
              partial("2@3 b=b3"),
              partial("3@5 a=a5 b=null"),
              partial("4@5 a=a5"))
          .commit();
      assertThat(TextRows.in(rig.table())).contains("1@5 a=a5 b=b3");
      job.send(
              partial("1@5 a=a5 b=null"),
              partial("2@5 a=a5"),
              partial("3@3 b=b3"),
              partial("4@3 b=b3"))
          .commit();
    }
    assertThat(TextRows.in(rig.table()))
        .containsExactly("1@5 a=a5", "2@5 a=a5 b=b3", "3@5 a=a5", "4@5 a=a5 b=b3");
  }

  @Test
  void theNullsOfAMirrorWereAllSent() {
    Rig rig = new Rig(SCHEMA, PartitionSpec.unpartitioned(), scratch);
    SinkLayout mirror = rig.layout("live").toBuilder().mirror(true).build();
    try (Rig.Job job = rig.start(mirror)) {
      job.send(whole("1@5 a=a5"), partial("2@5 a=a5")).commit();
    }
    try (Rig.Job job = rig.start(mirror.toBuilder().partial(true).build())) {
      job.send(partial("1@3 b=b3"), partial("2@3 b=b3")).commit();
    }
    assertThat(TextRows.in(rig.table())).containsExactly("1@5 a=a5", "2@5 a=a5 b=b3");
  }
}
