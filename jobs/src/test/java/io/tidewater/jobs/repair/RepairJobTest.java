package io.tidewater.jobs.repair;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.pipeline.yaml.PipelineTexts;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.testing.JobRig;
import java.nio.file.Path;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class RepairJobTest {
  @RegisterExtension static final MiniClusterExtension FLINK = JobRig.cluster();

  @TempDir Path directory;

  @Test
  void itWritesTheLateRowsThatAreStillTheNewestOfTheirKey() throws Exception {
    var rig = new JobRig(directory, PipelineTexts.with("late: {policy: hold}"));
    rig.send("12:00", "'id': 'a'").send("10:00", "'id': 'a'").send("11:00", "'id': 'b'");
    rig.run(rig.live());
    assertThat(rig.rows("id", "at")).containsExactly("a 12:00");
    assertThat(rig.withProgress(PipelineProgress::heldEvents)).isEqualTo(2);

    rig.run(rig.repair());

    assertThat(rig.rows("id", "at")).containsExactly("a 12:00", "b 11:00");
    assertThat(rig.withProgress(PipelineProgress::heldEvents)).isZero();
  }

  @Test
  void itRecomputesTheClosedWindowOfALateEvent() throws Exception {
    var rig = new JobRig(directory, PipelineTexts.rollupWith());
    rig.send("10:10", "'id': 'a'").send("11:30", "'id': 'a'").send("10:20", "'id': 'a'");
    rig.run(rig.live());
    assertThat(rig.rows("window_start", "n")).containsExactly("10:00 1");

    rig.run(rig.repair());

    assertThat(rig.rows("window_start", "n")).containsExactly("10:00 2");
  }
}
