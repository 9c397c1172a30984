package io.tidewater.jobs.cluster;

import io.tidewater.jobs.Erase;
import io.tidewater.jobs.EraseOptions;
import io.tidewater.jobs.Receipt;
import io.tidewater.jobs.pipeline.Pipeline;
import java.nio.file.Path;
import org.apache.iceberg.catalog.Catalog;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/**
 * Works in this process, since Flink would store the subjects with a job and show them in its UI.
 */
@Command(name = "erase", description = "Erases subjects for good, and prints a receipt.")
final class ErasureJob extends OneOffJob {
  @Mixin private EraseOptions options;

  @Override
  Path file() {
    return options.file();
  }

  @Override
  void work(Cluster cluster, Pipeline pipeline, Catalog catalog, Path scratch) throws Exception {
    Receipt receipt =
        new Erase(pipeline, catalog, options.column(), options.subjects(System.in), scratch)
            .run(new Unknown(cluster));
    System.out.println(receipt.toJson());
    receipt.action().ifPresent(cluster::note);
    if (!receipt.traces().isEmpty()) {
      throw new Refusal(
          "The proof failed. The receipt's traces say where; settle them, and erase again.");
    }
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
