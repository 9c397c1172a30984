package io.tidewater.cli.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import io.tidewater.jobs.launch.Jobs;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.RunOptions;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.wiring.FlinkSettings;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A savepoint finds each operator's state by its uid, so none may change. */
class OperatorUidsTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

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
    try (var test = new TestPipeline(BROKER, directory, 1).without("upsert").with("job", kind)) {
      switch (kind) {
        case "upsert", "history" -> test.with(kind, "{key: id}");
        case "rollup" ->
            test.with(kind, "{window: {tumbling: 1h}, aggregates: {n: count()}, dedupe-by: id}");
        default -> {}
      }
      Pipeline pipeline =
          PipelineFile.read(test.file(), Map.of("TIDEWATER_SECRET", "a".repeat(32)))
              .pipeline()
              .withCatalog(test.catalogProperties());
      var options =
          new RunOptions(
              RunOptions.OnMissing.STOP,
              null,
              RunOptions.AtPause.WAIT,
              RunOptions.OpenWindows.KEEP,
              directory);
      var flink = new StreamExecutionEnvironment(FlinkSettings.of(pipeline, new Configuration()));

      (switch (role) {
            case "live" -> Jobs.live(pipeline, options);
            case "repair" -> Jobs.repair(pipeline, options);
            default -> Jobs.replay(pipeline, options);
          })
          .addTo(flink);

      assertThat(
              String.join(
                  ", ",
                  flink.getStreamGraph().getStreamNodes().stream()
                      .map(StreamNode::getTransformationUID)
                      .sorted()
                      .toList()))
          .isEqualTo(uids);
    }
  }
}
