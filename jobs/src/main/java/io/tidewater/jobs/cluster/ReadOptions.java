package io.tidewater.jobs.cluster;

import io.tidewater.jobs.decoding.InferredColumns;
import io.tidewater.jobs.launch.SourceTopics;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.RunOptions;
import io.tidewater.jobs.pipeline.RunOptions.OnMissing;
import io.tidewater.jobs.pipeline.RunOptions.OpenWindows;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.operators.decode.Column;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * The options that {@code run}, {@code repair} and {@code replay} share, and what they have to find
 * out first.
 */
final class ReadOptions {
  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path path;

  @Option(names = "--until-caught-up", description = "Finish at the offsets that Kafka has now.")
  private boolean untilCaughtUp;

  @Option(
      names = "--skip-missing",
      description = "Go on past offsets that Kafka no longer has, or a topic that was made again.")
  private boolean skipMissing;

  @Option(
      names = "--parallelism",
      paramLabel = "N",
      description = "Readers and writers. Default: Flink's.")
  private @Nullable Integer parallelism;

  @Option(
      names = "--index-directory",
      paramLabel = "DIR",
      description =
          "Local disk on each TaskManager for the key index. Default: the temporary directory.")
  private @Nullable Path indexDirectory;

  /** Looks for columns that the file leaves to the input. */
  interface ColumnSearch {
    Optional<List<Column>> in(Pipeline pipeline) throws IOException;
  }

  void finishWhenCaughtUp() {
    untilCaughtUp = true;
  }

  @Nullable Path indexDirectory() {
    return indexDirectory;
  }

  /** The pipeline, once its table or the search has given it columns. */
  Pipeline pipeline(Cluster cluster, ColumnSearch search) throws IOException, InterruptedException {
    if (parallelism != null && parallelism < 1) {
      throw new Refusal("--parallelism must be 1 or more, not " + parallelism + ".");
    }
    PipelineFile file = cluster.read(path);
    if (file.pipeline().source().brokers().isEmpty()) {
      throw new Refusal(path + " has no source.brokers, and a cluster has no embedded broker.");
    }
    for (boolean told = false; ; told = true) {
      Pipeline pipeline = cluster.prepare(() -> withColumns(file, search));
      if (pipeline.target().evolution().columns() != Pipeline.ColumnOrigin.AWAITED) {
        return pipeline;
      }
      String obstacle = "No record has given the table its columns yet.";
      if (untilCaughtUp || (cluster.isInJobManager() && !cluster.isApplication())) {
        throw new Refusal(obstacle);
      }
      if (!told) {
        cluster.note("Waiting: " + obstacle);
      }
      Cluster.pause();
    }
  }

  /** For a job that reads these topics. One that is missing has nothing to catch up with. */
  RunOptions options(SourceTopics topics, OpenWindows openWindows) {
    return new RunOptions(
        skipMissing ? OnMissing.SKIP : OnMissing.STOP,
        !untilCaughtUp ? null : topics.missing().isEmpty() ? topics.committedEnds() : Map.of(),
        RunOptions.AtPause.FINISH,
        openWindows,
        indexDirectory);
  }

  Configuration applyTo(Configuration settings) {
    return parallelism == null
        ? settings
        : settings.set(CoreOptions.DEFAULT_PARALLELISM, parallelism);
  }

  private static Pipeline withColumns(PipelineFile file, ColumnSearch search) throws IOException {
    Pipeline pipeline = InferredColumns.fromTable(file);
    return pipeline.target().awaitsColumns()
        ? search.in(pipeline).map(found -> file.withColumns(found).pipeline()).orElse(pipeline)
        : pipeline;
  }
}
