package io.tidewater.cli.rollup;

import io.tidewater.cli.home.Home;
import io.tidewater.cli.run.Workspace;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.flink.util.FileUtils;

/** What the tests do to a rollup's pipeline. */
final class Rollups {
  private Rollups() {}

  /** Makes it a rollup of sales, with these options under {@code rollup}. */
  static TestPipeline ofSales(TestPipeline pipeline, String options) {
    return pipeline
        .appending()
        .with("job", "rollup")
        .with("columns", Event.COLUMNS)
        .with("event-time", "{column: at, out-of-orderness: 0s}")
        .with("rollup", "{group-by: [city], %s}".formatted(options));
  }

  /** Runs {@code repair} or {@code replay} until it has caught up. */
  static void catchUp(TestPipeline pipeline, String command) {
    try (BackgroundCommand job =
        pipeline.cli().start(pipeline.arguments(command, "--until-caught-up"))) {
      job.outcome().exits(0);
    }
  }

  static long backlog(TestPipeline pipeline) {
    return pipeline.status().required("repair").required("backlog").asLong();
  }

  static void deleteCheckpoints(TestPipeline pipeline) throws IOException {
    FileUtils.deleteDirectory(pipeline.cli().home().resolve("checkpoints").toFile());
  }

  /** The savepoint that the first run left. */
  static Path savepoint(TestPipeline pipeline) throws IOException {
    return new Workspace(Home.open(pipeline.cli().home()), pipeline.name())
        .keepNewestState()
        .orElseThrow();
  }
}
