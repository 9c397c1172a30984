package io.tidewater.jobs.replay;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.pipeline.yaml.PipelineTexts;
import io.tidewater.jobs.sidetopics.SideTopicKind;
import io.tidewater.jobs.testing.JobRig;
import java.nio.file.Path;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class ReplayJobTest {
  @RegisterExtension static final MiniClusterExtension FLINK = JobRig.cluster();

  @TempDir Path directory;

  @Test
  void eachDeadLetterIsWrittenOnceWhenTheFileAllowsIt() throws Exception {
    var rig = new JobRig(directory, ingestUpTo(1));
    rig.send("10:00", "'n': 1").send("10:01", "'n': 2").send("10:02", "'n': 3");
    rig.run(rig.live());

    rig.edit(ingestUpTo(2));
    rig.run(rig.replay());
    assertThat(rig.rows("n")).containsExactly("1", "2");

    rig.edit(ingestUpTo(3));
    rig.run(rig.replay());
    assertThat(rig.rows("n")).containsExactly("1", "2", "3");
    assertThat(rig.offsetsIn(SideTopicKind.DEAD_LETTERS)).containsExactly(1L, 2L);
  }

  @Test
  void aRollupsDeadLetterReachesItsWindowThroughRepair() throws Exception {
    var rig =
        new JobRig(
            directory,
            PipelineTexts.rollupWith(
                columnsUpTo(1), "rollup: {window: {tumbling: 1h}, aggregates: {total: sum(n)}}"));
    rig.send("10:10", "'n': 1").send("10:20", "'n': 2").send("11:30", "'n': 1");
    rig.run(rig.live());

    rig.edit(
        PipelineTexts.rollupWith(
            columnsUpTo(2), "rollup: {window: {tumbling: 1h}, aggregates: {total: sum(n)}}"));
    rig.run(rig.replay());
    assertThat(rig.rows("total")).containsExactly("1");

    rig.run(rig.repair());
    assertThat(rig.rows("total")).containsExactly("3");
  }

  private static String ingestUpTo(int max) {
    return PipelineTexts.with("job: ingest", "upsert:", columnsUpTo(max));
  }

  private static String columnsUpTo(int max) {
    return "columns: {at: timestamptz, n: {type: int, max: " + max + "}}";
  }
}
