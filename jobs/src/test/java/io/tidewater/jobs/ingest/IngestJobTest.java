package io.tidewater.jobs.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.pipeline.yaml.PipelineTexts;
import io.tidewater.jobs.sidetopics.SideTopicKind;
import io.tidewater.jobs.testing.JobRig;
import io.tidewater.streams.progress.Counts;
import java.nio.file.Path;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class IngestJobTest {
  @RegisterExtension static final MiniClusterExtension FLINK = JobRig.cluster();

  @TempDir Path directory;

  @Test
  void eachRecordIsARowAndARunWithoutStateRepeatsNone() throws Exception {
    var rig = new JobRig(directory, PipelineTexts.with("job: ingest", "upsert:"));
    rig.send("10:00", "'id': 'a'").send("10:00", "'id': 'a'").send("10:01", "'price': 'free'");
    rig.run(rig.live());

    rig.send("09:00", "'id': 'b'");
    rig.run(rig.live());

    assertThat(rig.rows("id", "_kafka_offset")).containsExactly("a 0", "a 1", "b 3");
    assertThat(rig.offsetsIn(SideTopicKind.DEAD_LETTERS)).containsExactly(2L);
    assertThat(Counts.ALL.stream().map(name -> name + " " + rig.count(name)))
        .containsExactly("read 4", "accepted 3", "held 0", "dead 1", "ignored 0", "late 1");
  }

  @Test
  void copiesOfAnEventAreOneRowUnderDedupeBy() throws Exception {
    var rig =
        new JobRig(
            directory, PipelineTexts.with("job: ingest", "upsert:", "ingest: {dedupe-by: id}"));
    rig.send("10:00", "'id': 'a'").send("10:01", "'id': 'b'").send("10:00", "'id': 'a'");

    rig.run(rig.live());

    assertThat(rig.rows("id")).containsExactly("a", "b");
  }
}
