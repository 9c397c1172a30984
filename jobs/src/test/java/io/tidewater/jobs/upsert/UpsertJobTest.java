package io.tidewater.jobs.upsert;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.pipeline.yaml.PipelineTexts;
import io.tidewater.jobs.testing.JobRig;
import io.tidewater.streams.progress.Counts;
import java.nio.file.Path;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class UpsertJobTest {
  @RegisterExtension static final MiniClusterExtension FLINK = JobRig.cluster();

  @TempDir Path directory;

  @Test
  void theNewestVersionWinsAndADeleteOutlastsTheRun() throws Exception {
    var rig =
        new JobRig(
            directory,
            PipelineTexts.with(
                "upsert: {key: id, order-by: revision, delete-when: {field: op, equals: delete}}"));
    rig.send("10:02", "'id': 'a', 'revision': 2")
        .send("10:03", "'id': 'b', 'revision': 2, 'op': 'delete'")
        .send("10:01", "'id': 'a', 'revision': 1");
    rig.run(rig.live());

    rig.send("10:00", "'id': 'b', 'revision': 1").send("10:04", "'id': 'c', 'revision': 1");
    rig.run(rig.live());

    assertThat(rig.rows("id", "revision")).containsExactly("a 2", "c 1");
    assertThat(rig.count(Counts.READ)).isEqualTo(5);
  }

  @Test
  void dataThatFailsACheckStaysOffMain() throws Exception {
    var rig =
        new JobRig(
            directory,
            PipelineTexts.with("publish: {max-null-share: {price: 0%}, min-records: 1}"));
    rig.send("10:00", "'id': 'a', 'price': 1");
    rig.run(rig.live());

    rig.send("10:01", "'id': 'b'");
    rig.run(rig.live());

    assertThat(rig.rows("id")).containsExactly("a");
    assertThat(
            rig.<Long>withProgress(progress -> progress.staged().live().counts().get(Counts.READ)))
        .isEqualTo(2);
  }
}
