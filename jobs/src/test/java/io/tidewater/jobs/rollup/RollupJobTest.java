package io.tidewater.jobs.rollup;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.pipeline.yaml.PipelineTexts;
import io.tidewater.jobs.testing.JobRig;
import io.tidewater.streams.progress.Counts;
import java.nio.file.Path;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class RollupJobTest {
  @RegisterExtension static final MiniClusterExtension FLINK = JobRig.cluster();

  @TempDir Path directory;

  @Test
  void aWindowClosesWithTheEventsOfAnEarlierRun() throws Exception {
    var rig = new JobRig(directory, PipelineTexts.rollupWith());
    rig.send("10:10", "'id': 'a'").send("10:20", "'id': 'b'");
    rig.run(rig.live());
    assertThat(rig.rows("id")).isEmpty();

    rig.send("10:30", "'id': 'a'").send("11:30", "'id': 'a'");
    rig.run(rig.live());

    assertThat(rig.rows("window_start", "id", "n")).containsExactly("10:00 a 2", "10:00 b 1");
    assertThat(rig.count(Counts.READ)).isEqualTo(4);
  }
}
