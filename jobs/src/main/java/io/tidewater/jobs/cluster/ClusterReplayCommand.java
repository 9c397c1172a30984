package io.tidewater.jobs.cluster;

import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.launch.Jobs;
import io.tidewater.jobs.launch.LaunchResult;
import io.tidewater.jobs.launch.ReadOptions;
import io.tidewater.jobs.launch.Submission;
import io.tidewater.jobs.pipeline.RunOptions.OnHarm;
import io.tidewater.sinks.progress.TopicPosition;
import java.util.Map;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "replay", description = "Retries the dead letters.")
final class ClusterReplayCommand implements ClusterCommand {
  @Mixin private ReadOptions reading;
  @Mixin private IndexDirectoryOption index;
  @Mixin private RequestOption request;

  @Option(names = "--force", description = Jobs.FORCE_REPLAY)
  private boolean force;

  @Override
  public void submitTo(ClusterEnvironment cluster) throws Exception {
    ClusterPipeline open = ClusterJobHost.read(cluster, reading);
    if (!request.isGiven()) {
      new ClusterJobHost(cluster, open, index).launcher().replay(reading, OnHarm.of(force));
    } else if (request.isDone(cluster, open.pipeline(), () -> "")) {
      cluster.finishWithoutJob(open.pipeline(), JobRole.REPLAY);
    } else {
      reading.stopWhenCaughtUp();
      if (awaitingHost(cluster, open).launcher().replay(reading, OnHarm.of(force))
          == LaunchResult.CAUGHT_UP) {
        request.recordAsDone(cluster, open.pipeline(), () -> "");
      }
    }
  }

  /** A host that waits for the job's end, and so can tell whether the request is done. */
  private ClusterJobHost awaitingHost(ClusterEnvironment cluster, ClusterPipeline open) {
    return new ClusterJobHost(cluster, open, index) {
      @Override
      public LaunchResult run(Submission submission) throws Exception {
        return cluster.runToItsEnd(submission) && ask(() -> hasCaughtUp(open, submission))
            ? LaunchResult.CAUGHT_UP
            : LaunchResult.STOPPED;
      }
    };
  }

  /** A job that was stopped with a savepoint has finished too. */
  private static boolean hasCaughtUp(ClusterPipeline open, Submission submission)
      throws InterruptedException {
    TopicPosition read =
        open.progress().staged().replay().topics().get(open.pipeline().deadLetterTopic());
    Map<Integer, Long> offsets = read == null ? Map.of() : read.offsets();
    return Objects.requireNonNull(submission.pauseAt()).entrySet().stream()
        .allMatch(end -> offsets.getOrDefault(end.getKey().partition(), 0L) >= end.getValue());
  }
}
