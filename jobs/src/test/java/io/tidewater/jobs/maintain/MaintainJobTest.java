package io.tidewater.jobs.maintain;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.pipeline.yaml.PipelineTexts;
import io.tidewater.jobs.testing.JobRig;
import io.tidewater.sinks.upkeep.UpkeepPolicy;
import io.tidewater.streams.progress.Counts;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class MaintainJobTest {
  @RegisterExtension static final MiniClusterExtension FLINK = JobRig.cluster();

  @TempDir Path directory;

  @Test
  void aThoroughRoundCompactsTheFilesAndKeepsTheRowsAndProgress() throws Exception {
    var rig = new JobRig(directory, PipelineTexts.with());
    for (String id : List.of("a", "b", "c")) {
      rig.send("10:00", "'id': '" + id + "'");
      rig.run(rig.live());
    }
    assertThat(dataFiles(rig)).isEqualTo("3");

    rig.run(
        new MaintainJob(
            MaintenanceRounds.of(
                rig.pipeline(), new MaintainOptions(UpkeepPolicy.Effort.THOROUGH, directory))));

    assertThat(dataFiles(rig)).isEqualTo("1");
    assertThat(rig.rows("id")).containsExactly("a", "b", "c");
    assertThat(rig.count(Counts.READ)).isEqualTo(3);
  }

  private static String dataFiles(JobRig rig) {
    return rig.withProgress(
        progress -> progress.table().currentSnapshot().summary().get("total-data-files"));
  }
}
