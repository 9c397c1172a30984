package io.tidewater.jobs.wiring;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.pipeline.yaml.PipelineTexts;
import io.tidewater.jobs.testing.JobRig;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A savepoint finds each operator's state by its uid, so none may change. */
class OperatorUidsTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ingest  | live     | Sink Committer: table, label, late-split, ledger, side-topics, source, table, table: batcher
          upsert  | live     | Sink Committer: table, label, late-split, ledger, side-topics, source, table, table: batcher
          history | live     | Sink Committer: table, label, late-split, ledger, side-topics, source, table, table: batcher
          rollup  | live     | Sink Committer: results, Sink Committer: table, differing-copies, differing-ends, label, late-split, ledger, progress, progress-of-results, restore-windows, result-changes, results, results: batcher, rollup-dedupe, rollup-events, rollup-pre-aggregate, rollup-windows, side-topics, source, table, table: batcher, without-erased
          upsert  | repair   | Sink Committer: table, label, ledger, side-topics, source, table, table: batcher
          rollup  | repair   | Sink Committer: results, label, recompute, results, results: batcher, side-topics, source
          upsert  | replay   | Sink Committer: table, label, ledger, side-topics, source, table, table: batcher
          rollup  | replay   | Sink Committer: table, label, late-split, ledger, side-topics, source, table, table: batcher
          """)
  void eachJobKeepsItsUids(String kind, String role, String uids) {
    String block =
        switch (kind) {
          case "upsert", "history" -> "{key: id}";
          case "rollup" -> "{window: {tumbling: 1h}, aggregates: {n: count()}, dedupe-by: id}";
          default -> "{}";
        };
    var rig =
        new JobRig(directory, PipelineTexts.with("job: " + kind, "upsert:", kind + ": " + block));
    FlinkJob job =
        switch (role) {
          case "live" -> rig.live();
          case "repair" -> rig.repair();
          default -> rig.replay();
        };

    assertThat(uidsOf(rig.wire(job))).containsExactlyInAnyOrder(uids.split(", ", -1));
  }

  private static Stream<String> uidsOf(StreamExecutionEnvironment environment) {
    return environment.getStreamGraph().getStreamNodes().stream()
        .map(StreamNode::getTransformationUID)
        .filter(uid -> !uid.equals(JobRig.TRIGGER_UID));
  }
}
