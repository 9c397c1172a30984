package io.tidewater.jobs.cluster;

import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.pipeline.RefusedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Work that is done once, in the client or the JobManager, and as a rule needs no tasks. */
abstract class OneOffCommand<T extends ClusterDefinition> implements ClusterCommand {
  abstract JobRole role();

  abstract Path file();

  /** The table or tables of the file that it is to work on. */
  abstract T choose(ClusterDefinition whole) throws IOException, InterruptedException;

  /** Does the work, and throws if it fails. If it is for one table, that has its columns. */
  abstract void work(ClusterEnvironment cluster, T open, Path scratch) throws Exception;

  @Override
  public final void submitTo(ClusterEnvironment cluster) throws Exception {
    String name = role().label();
    if (cluster.isPlanning()) {
      throw new RefusedException("`" + name + "` has no plan to show.");
    }
    ClusterDefinition whole = cluster.read(file(), role());
    boolean hasEnded = cluster.prepare(cluster::hasEnded);
    if (hasEnded) {
      // Erasing again, for one, would read the whole table again.
      cluster.note("This `" + name + "` ended under an earlier JobManager, and is not repeated.");
    } else {
      connectAndWork(cluster, whole.ask(cluster, () -> choose(whole)));
    }
    if (hasEnded || !runsJobFor(whole)) {
      cluster.finishWithoutJob(whole.settings(), role());
    }
  }

  /** Whether its work submits a job. */
  boolean runsJobFor(ClusterDefinition whole) {
    return false;
  }

  void connectAndWork(ClusterEnvironment cluster, T open) throws Exception {
    if (open instanceof ClusterPipeline one) {
      one.ask(cluster, one::resolveColumnsFromTable);
    }
    Path scratch =
        Path.of(
            System.getProperty("java.io.tmpdir"),
            "tidewater-" + role().label() + "-" + open.settings().name());
    try (open) {
      cluster.prepare(open::catalog);
      work(cluster, open, Files.createDirectories(scratch));
    }
  }
}
