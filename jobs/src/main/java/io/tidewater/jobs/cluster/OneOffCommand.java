package io.tidewater.jobs.cluster;

import io.tidewater.jobs.decoding.InferredColumns;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.iceberg.catalog.Catalog;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Work that is done once, in the client or the JobManager, and needs no tasks. */
abstract class OneOffCommand implements ClusterCommand {
  @Spec private CommandSpec command;
  @Mixin private RequestOption request;

  abstract Path file();

  /** What is asked for, as a text whose digest may be stored in the table. */
  abstract String arguments(Pipeline pipeline);

  /** Whether it only looks, and so neither is a request nor fulfils one. */
  boolean isDryRun() {
    return false;
  }

  abstract void work(Cluster cluster, Pipeline pipeline, Catalog catalog, Path scratch)
      throws Exception;

  @Override
  public void submitTo(Cluster cluster) throws Exception {
    if (cluster.isPlanning()) {
      throw new Refusal("`" + command.name() + "` has no plan to show.");
    }
    PipelineFile file = cluster.read(file());
    Supplier<String> arguments = () -> arguments(file.pipeline());
    if (cluster.prepare(cluster::hasEnded)) {
      // Erasing again, for one, would read the whole table again.
      cluster.note(
          "This `" + command.name() + "` ended under an earlier JobManager, and is not repeated.");
    } else if (isDryRun() || !request.isDone(cluster, file.pipeline(), arguments)) {
      Pipeline pipeline = cluster.prepare(() -> InferredColumns.fromTable(file));
      Path scratch =
          Path.of(
              System.getProperty("java.io.tmpdir"),
              "tidewater-" + command.name() + "-" + pipeline.name());
      try (OpenCatalog open = cluster.prepare(() -> Catalogs.open(pipeline.catalog()))) {
        work(cluster, pipeline, open.catalog(), Files.createDirectories(scratch));
      }
      if (!isDryRun()) {
        request.recordAsDone(cluster, pipeline, arguments);
      }
    }
    finish(cluster, file.pipeline(), command.name());
  }

  /** Flink takes an application without a job for a failure, so this gives it an empty one. */
  static void finish(Cluster cluster, Pipeline pipeline, String job) throws Exception {
    if (cluster.isInJobManager()) {
      cluster.run(OneOffCommand::finishAtOnce, cluster.settings(pipeline, job), Map.of());
    }
  }

  private static SingleOutputStreamOperator<?> finishAtOnce(
      StreamExecutionEnvironment environment) {
    environment.getCheckpointConfig().disableCheckpointing();
    return environment
        .fromSequence(1, 1)
        .setParallelism(1)
        .uid("once")
        .filter(number -> false)
        .setParallelism(1)
        .name("Done")
        .uid("done");
  }
}
