package io.tidewater.cli.run;

import io.tidewater.cli.terminal.Terminal;
import io.tidewater.jobs.launch.Submission;
import io.tidewater.jobs.maintain.MaintainOptions;
import io.tidewater.sinks.upkeep.Outcome;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Runs the maintain job on an embedded cluster, and passes on what it does. */
public final class ContinuousMaintenance {
  private static final Map<UUID, ContinuousMaintenance> RUNNING = new ConcurrentHashMap<>();

  private final MaintenanceLocks locks;
  private final Consumer<Outcome> outcomes;
  private final Terminal terminal;
  private final Path log;
  private final CompletableFuture<RuntimeException> outputFailed = new CompletableFuture<>();
  private volatile String lastFailure = "";

  /** Outcomes come on the job's thread. */
  public ContinuousMaintenance(
      MaintenanceLocks locks, Consumer<Outcome> outcomes, Terminal terminal, Path log) {
    this.locks = locks;
    this.outcomes = outcomes;
    this.terminal = terminal;
    this.log = log;
  }

  /** Prepares the job. */
  public interface Preparation {
    Submission with(MaintainOptions options) throws InterruptedException;
  }

  /**
   * Returns when the stop is requested; throws a {@code CommandException} if the job fails.
   *
   * @param tables what it maintains, for a message
   */
  public void run(
      Preparation job, String tables, Workspace workspace, CompletableFuture<Void> stopRequested)
      throws Exception {
    UUID id = UUID.randomUUID();
    workspace.dropState();
    Submission submission =
        job.with(new MaintainOptions(Effort.STEADY, workspace.scratch(), new Link(id)));
    RUNNING.put(id, this);
    try (EmbeddedJob running = EmbeddedJob.start(submission, workspace)) {
      terminal.note("Maintaining %s. The log is %s".formatted(tables, log));
      CompletableFuture.anyOf(running.result(), stopRequested, outputFailed).get();
      if (outputFailed.isDone()) {
        throw outputFailed.get();
      }
      if (!stopRequested.isDone()) {
        throw JobFailures.explain(
            running
                .result()
                .get()
                .getSerializedThrowable()
                .map(Throwable.class::cast)
                .orElseGet(() -> new IllegalStateException("It was cancelled.")),
            log);
      }
    } finally {
      RUNNING.remove(id);
    }
  }

  private void show(Outcome outcome) {
    try {
      outcomes.accept(outcome);
    } catch (RuntimeException e) {
      outputFailed.complete(e);
    }
  }

  private void showOnce(RuntimeException failure) {
    String summary = JobFailures.summary(failure);
    if (!summary.equals(lastFailure)) {
      lastFailure = summary;
      terminal.note("A round failed, and will be tried again: " + summary);
    }
  }

  /** Flink copies this into the task, which runs in the same JVM. */
  private record Link(UUID id) implements MaintainOptions.Host {
    @Override
    public void inTurn(Runnable round) throws InterruptedException {
      command().orElseThrow(InterruptedException::new).locks.inTurn(round, () -> {});
    }

    @Override
    public void done(Outcome outcome) {
      command().ifPresent(command -> command.show(outcome));
    }

    @Override
    public void failed(RuntimeException failure) {
      command().ifPresent(command -> command.showOnce(failure));
    }

    private Optional<ContinuousMaintenance> command() {
      return Optional.ofNullable(RUNNING.get(id));
    }
  }
}
