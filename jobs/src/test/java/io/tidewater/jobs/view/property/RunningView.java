package io.tidewater.jobs.view.property;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.view.ViewRig;
import io.tidewater.sinks.view.ViewProgress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.executiongraph.ErrorInfo;
import org.apache.flink.runtime.minicluster.MiniCluster;

/** A view's job, through its deaths and restarts. */
final class RunningView {
  final QueryCase query;

  private final ViewRig rig;
  private final MiniCluster flink;
  private final Path checkpoints;
  private final String backend;
  private JobClient job;
  private CompletableFuture<?> checkpoint = CompletableFuture.completedFuture(null);
  private int parallelism;
  private int builds;

  RunningView(QueryCase query, ViewRig rig, MiniCluster flink, Path checkpoints, String backend) {
    this.query = query;
    this.rig = rig;
    this.flink = flink;
    this.checkpoints = checkpoints;
    this.backend = backend;
  }

  void startWithoutState(int tasks) throws Exception {
    builds++;
    start(tasks, Map.of());
  }

  /** Starts from the last job's newest checkpoint, with another parallelism. */
  void startRescaled() throws Exception {
    Path newest = newestCheckpoint().orElseThrow();
    start(parallelism % 3 + 1, Map.of("execution.state-recovery.path", newest.toUri().toString()));
  }

  /** Ends the job wherever it is. */
  void cancel() throws Exception {
    job.cancel().get();
    job.getJobExecutionResult().handle((result, failure) -> true).get();
  }

  /** Starts a checkpoint, unless one is under way. It may fail, as in a job that is restarting. */
  void checkpoint() {
    if (checkpoint.isDone()) {
      checkpoint = flink.triggerCheckpoint(job.getJobID());
    }
  }

  /** Whether the job has reached its inputs. Throws if it has failed. */
  boolean isCurrent() throws Exception {
    if (job.getJobStatus().get().isTerminalState()) {
      job.getJobExecutionResult().get();
    }
    return generation() >= builds && rig.isCurrent(query.table()) && newestCheckpoint().isPresent();
  }

  /** Only the test may have made the job restart, and only lost state may have made it rebuild. */
  void assertUndisturbed() throws Exception {
    ErrorInfo failure = flink.getExecutionGraph(job.getJobID()).get().getFailureInfo();
    // A restart could hide a fault. A file may expire between a step's planning and its reading.
    if (failure != null) {
      assertThat(failure.getExceptionAsString())
          .as("why %s restarted", query.name())
          .containsAnyOf(KillingFileIO.KILLED, "NotFoundException", "NoSuchFileException");
    }
    assertThat(generation()).as("generation of %s", query.name()).isEqualTo(builds);
  }

  String location() {
    return rig.table(query.table()).location();
  }

  private Optional<Path> newestCheckpoint() throws IOException {
    Path ofJob = Files.createDirectories(checkpoints.resolve(job.getJobID().toString()));
    try (Stream<Path> all = Files.list(ofJob)) {
      return all.filter(each -> Files.exists(each.resolve("_metadata")))
          .max(Comparator.comparingLong(RunningView::numberOf));
    }
  }

  private int generation() {
    return ViewProgress.of(rig.table(query.table())).map(ViewProgress::generation).orElse(0);
  }

  private void start(int tasks, Map<String, String> state) throws Exception {
    parallelism = tasks;
    checkpoint = CompletableFuture.completedFuture(null);
    Map<String, String> options = new HashMap<>(state);
    options.put("parallelism.default", Integer.toString(tasks));
    options.put("pipeline.max-parallelism", "6");
    options.put("state.backend.type", backend);
    // The test asks for checkpoints, since those of idle jobs would take most of its time.
    options.put("execution.checkpointing.interval", "300ms");
    options.put("execution.checkpointing.min-pause", "1h");
    options.put("execution.checkpointing.dir", checkpoints.toUri().toString());
    options.put(
        "execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION");
    options.put("restart-strategy.type", "fixed-delay");
    options.put("restart-strategy.fixed-delay.attempts", "10");
    options.put("restart-strategy.fixed-delay.delay", "10ms");
    job = rig.start(query.table(), query.sql(), query.key(), options);
  }

  private static long numberOf(Path checkpoint) {
    return Long.parseLong(checkpoint.getFileName().toString().replace("chk-", ""));
  }

  @Override
  public String toString() {
    return query.name();
  }
}
