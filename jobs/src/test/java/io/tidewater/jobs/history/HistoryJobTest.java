package io.tidewater.jobs.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.pipeline.yaml.PipelineTexts;
import io.tidewater.jobs.testing.JobRig;
import io.tidewater.sinks.History;
import java.nio.file.Path;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class HistoryJobTest {
  @RegisterExtension static final MiniClusterExtension FLINK = JobRig.cluster();

  @TempDir Path directory;

  @Test
  void aLateChangeSplitsTheIntervalThatItFallsInto() throws Exception {
    var rig =
        new JobRig(
            directory,
            PipelineTexts.with("job: history", "upsert:", "history: {key: id, track: price}"));
    rig.send("10:00", "'id': 'a', 'price': 1").send("12:00", "'id': 'a', 'price': 3");
    rig.run(rig.live());

    rig.send("11:00", "'id': 'a', 'price': 2").send("13:00", "'id': 'a', 'price': 3");
    rig.run(rig.live());

    assertThat(rig.rows("price", History.VALID_FROM, History.VALID_TO))
        .containsExactly("1.0 10:00 11:00", "2.0 11:00 12:00", "3.0 12:00 null");
  }
}
