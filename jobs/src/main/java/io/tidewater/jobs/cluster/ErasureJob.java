package io.tidewater.jobs.cluster;

import io.tidewater.jobs.Erase;
import io.tidewater.jobs.EraseOptions;
import io.tidewater.jobs.InferredColumns;
import io.tidewater.jobs.Receipt;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.PipelineFile;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/**
 * Works in this process, since Flink would store the subjects with a job and show them in its UI.
 */
@Command(name = "erase", description = "Erases subjects for good, and prints a receipt.")
final class ErasureJob implements JobCommand {
  @Mixin private EraseOptions options;

  @Override
  public void submitTo(Cluster cluster) throws Exception {
    if (cluster.isPlanning()) {
      throw new Refusal("An erasure has no plan to show.");
    }
    PipelineFile file = cluster.read(options.file());
    if (cluster.prepare(cluster::hasEnded)) {
      // Erasing again would end time travel again.
      cluster.note("This erasure ended under an earlier JobManager, and is not repeated.");
    } else {
      erase(cluster, file);
    }
    if (cluster.isInJobManager()) {
      // Flink takes an application without a job for a failure.
      cluster.run(ErasureJob::finishAtOnce, cluster.settings(file.pipeline(), "erase"), Map.of());
    }
  }

  private void erase(Cluster cluster, PipelineFile file) throws Exception {
    List<String> subjects = options.subjects(System.in);
    Pipeline pipeline = cluster.prepare(() -> InferredColumns.fromTable(file));
    Path scratch =
        Path.of(System.getProperty("java.io.tmpdir"), "tidewater-erase-" + pipeline.name());
    Receipt receipt;
    try (OpenCatalog open = cluster.prepare(() -> Catalogs.open(pipeline.catalog()))) {
      receipt =
          new Erase(
                  pipeline,
                  open.catalog(),
                  options.column(),
                  subjects,
                  Files.createDirectories(scratch))
              .run(new Unknown(cluster));
    }
    System.out.println(receipt.toJson());
    receipt.action().ifPresent(cluster::note);
    if (!receipt.traces().isEmpty()) {
      throw new Refusal(
          "The proof failed. The receipt's traces say where; settle them, and erase again.");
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
        .name("Erased")
        .uid("erased");
  }

  /** From here, any job may be running, and none's checkpoints are in reach. */
  private record Unknown(Cluster cluster) implements Erase.Host {
    @Override
    public boolean mayBeRunning(String job) {
      return true;
    }

    @Override
    public boolean dropCheckpoints() {
      return false;
    }

    @Override
    public void note(String line) {
      cluster.note(line);
    }
  }
}
