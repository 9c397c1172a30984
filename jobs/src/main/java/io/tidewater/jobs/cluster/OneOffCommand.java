package io.tidewater.jobs.cluster;

import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.pipeline.RefusedException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Work that is done once, in the client or the JobManager, and needs no tasks. */
abstract class OneOffCommand implements ClusterCommand {
  abstract JobRole role();

  abstract Path file();

  /** Does the work, for a pipeline that has its table's columns. It throws if the work fails. */
  abstract void work(ClusterEnvironment cluster, ClusterPipeline open, Path scratch)
      throws Exception;

  @Override
  public final void submitTo(ClusterEnvironment cluster) throws Exception {
    String name = role().label();
    if (cluster.isPlanning()) {
      throw new RefusedException("`" + name + "` has no plan to show.");
    }
    ClusterPipeline open = cluster.read(file());
    if (cluster.prepare(cluster::hasEnded)) {
      // Erasing again, for one, would read the whole table again.
      cluster.note("This `" + name + "` ended under an earlier JobManager, and is not repeated.");
    } else {
      connectAndWork(cluster, open);
    }
    cluster.finishWithoutJob(open.pipeline(), role());
  }

  void connectAndWork(ClusterEnvironment cluster, ClusterPipeline open) throws Exception {
    open.ask(cluster, open::resolveColumnsFromTable);
    Path scratch =
        Path.of(
            System.getProperty("java.io.tmpdir"),
            "tidewater-" + role().label() + "-" + open.pipeline().name());
    try (open) {
      cluster.prepare(open::catalog);
      work(cluster, open, Files.createDirectories(scratch));
    }
  }
}
