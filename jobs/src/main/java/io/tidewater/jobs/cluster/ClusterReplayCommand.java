package io.tidewater.jobs.cluster;

import io.tidewater.jobs.launch.ConnectedPipeline;
import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.launch.Jobs;
import io.tidewater.jobs.launch.LaunchResult;
import io.tidewater.jobs.launch.ReadOptions;
import io.tidewater.jobs.launch.Submission;
import io.tidewater.jobs.many.TableOption;
import io.tidewater.jobs.pipeline.RunOptions.OnHarm;
import io.tidewater.sinks.progress.TopicPosition;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "replay", description = "Retries the dead letters.")
final class ClusterReplayCommand implements ClusterCommand {
  @Mixin private ReadOptions reading;
  @Mixin private IndexDirectoryOption index;
  @Mixin private TableOption table;
  @Mixin private RequestOption request;

  @Option(names = "--force", description = Jobs.FORCE_REPLAY)
  private boolean force;

  @Override
  public void submitTo(ClusterEnvironment cluster) throws Exception {
    ClusterDefinition whole = ClusterJobHost.read(cluster, reading, JobRole.REPLAY);
    ClusterDefinition open = whole.ask(cluster, () -> whole.serving(table));
    if (!request.isGiven()) {
      new ClusterJobHost(cluster, open, index).launcher().replay(reading, OnHarm.of(force));
    } else if (request.isDone(cluster, open, () -> "")) {
      cluster.finishWithoutJob(open.settings(), JobRole.REPLAY);
    } else {
      reading.stopWhenCaughtUp();
      if (awaitingHost(cluster, open).launcher().replay(reading, OnHarm.of(force))
          == LaunchResult.CAUGHT_UP) {
        request.recordAsDone(cluster, open, () -> "");
      }
    }
  }

  /** A host that waits for the job's end, and so can tell whether the request is done. */
  private ClusterJobHost awaitingHost(ClusterEnvironment cluster, ClusterDefinition open) {
    return new ClusterJobHost(cluster, open, index) {
      @Override
      public LaunchResult run(Submission submission) throws Exception {
        // A table that appears later is none of this request's business.
        List<ConnectedPipeline> tables = ask(open::tables);
        return cluster.runToItsEnd(submission) && ask(() -> haveCaughtUp(tables, submission))
            ? LaunchResult.CAUGHT_UP
            : LaunchResult.STOPPED;
      }
    };
  }

  /** A job that was stopped with a savepoint has finished too. */
  private static boolean haveCaughtUp(List<ConnectedPipeline> tables, Submission submission)
      throws InterruptedException {
    for (ConnectedPipeline table : tables) {
      TopicPosition read =
          table.progress().staged().replay().topics().get(table.pipeline().deadLetterTopic());
      Map<Integer, Long> offsets = read == null ? Map.of() : read.offsets();
      if (Objects.requireNonNull(submission.pauseAt()).entrySet().stream()
          .anyMatch(end -> offsets.getOrDefault(end.getKey().partition(), 0L) < end.getValue())) {
        return false;
      }
    }
    return true;
  }
}
