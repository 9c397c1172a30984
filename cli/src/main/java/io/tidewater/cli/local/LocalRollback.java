package io.tidewater.cli.local;

import static java.util.stream.Collectors.joining;

import io.tidewater.cli.broker.LeaseTerm;
import io.tidewater.cli.run.MaintenanceLocks;
import io.tidewater.cli.run.Workspace;
import io.tidewater.cli.status.StatusText;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.jobs.health.ConsumerLag;
import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.pipeline.RunOptions.OnHarm;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.rollback.RollbackPlan;
import io.tidewater.jobs.rollback.UndoneRecords;
import io.tidewater.jobs.table.ViewTableSetup;
import io.tidewater.operators.kafka.TopicException;
import io.tidewater.sinks.progress.Progress;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Catalog;

/** Rolls a pipeline's tables back, and deletes its jobs' checkpoints under the home. */
public final class LocalRollback {
  private LocalRollback() {}

  /** Fails if one of the jobs is running on this home. */
  public static RollbackPlan apply(
      OpenPipeline open,
      Function<PipelineProgress, RollbackPlan> planner,
      OnHarm onHarm,
      Invocation invocation)
      throws IOException, InterruptedException {
    String name = open.pipeline().name();
    List<String> jobs =
        Stream.of(JobRole.LIVE, JobRole.REPAIR, JobRole.REPLAY)
            .map(job -> job.nameIn(name))
            .toList();
    jobs.forEach(open.connections()::lock);
    Stream.of(JobRole.BACKFILL, JobRole.RESTATE)
        .forEach(job -> open.connections().lock(job.nameIn(name)));
    PipelineProgress pipelineProgress = open.progress();
    RollbackPlan rewind = planner.apply(pipelineProgress);
    if (onHarm == OnHarm.REFUSE) {
      requireInKafka(new UndoneRecords(pipelineProgress, rewind), open);
    }
    // The state goes first: a table without it can always be resumed, whether rolled back or not.
    for (String job : jobs) {
      new Workspace(invocation.home(), job).dropState();
    }
    Catalog catalog = open.catalog();
    new MaintenanceLocks(invocation.home(), open.pipeline().name())
        .inTurn(
            () -> rewind.apply(catalog),
            () -> invocation.terminal().note("Waiting for a round of maintenance to end."));
    return rewind;
  }

  /** Says where the next run begins, and whether Kafka still has that. */
  public static void tellOffsets(OpenPipeline open, RollbackPlan rewind, Invocation invocation)
      throws IOException, InterruptedException {
    Terminal terminal = invocation.terminal();
    terminal.result(
        "Offsets before: %s\nOffsets after:  %s"
            .formatted(offsets(rewind.steps().get(0).before()), offsets(rewind.after())));
    terminal.result(
        open.isOneOfMany()
            ? "The pipeline's other tables are unchanged. The job reads the undone records again at its next start. If it is running on a cluster, restart it: until then, it no longer writes this table."
            : "The checkpoints under %s are dropped. On a cluster, start the job with --from-table."
                .formatted(invocation.home().root()));
    KafkaProbe.at(open, rewind.after(), invocation)
        .flatMap(ConsumerLag::loss)
        .ifPresent(
            loss ->
                terminal.note(
                    "Warning: " + loss + " A run stops there, unless it has --skip-missing."));
  }

  private static void requireInKafka(UndoneRecords undone, OpenPipeline open)
      throws IOException, InterruptedException {
    if (undone.isEmpty()) {
      return;
    }
    Optional<String> loss;
    try {
      loss = undone.lossIn(open.brokerFor(LeaseTerm.SHORT));
    } catch (CommandException | TopicException e) {
      throw CommandException.failed(
          "Nothing was changed, since it is not known whether Kafka still has the records that would be undone. %s To proceed anyway, add --force."
              .formatted(e.getMessage()),
          e);
    }
    if (loss.isPresent()) {
      throw CommandException.failed(
          "Nothing was changed, since rows would be lost. %s Keep the rows, or first copy them to a table that you can backfill from. To go ahead without them, add --force."
              .formatted(loss.get()));
    }
  }

  private static String offsets(Progress progress) {
    return progress.topics().isEmpty()
        ? "none, so a run begins at source.start"
        : progress.topics().entrySet().stream()
            .map(topic -> StatusText.offsets(topic.getKey(), topic.getValue()))
            .collect(joining("; "));
  }

  /** Takes a view's table back. Fails if its job is running on this home. */
  public static void rewind(OpenView open, Consumer<Catalog> change, Invocation invocation)
      throws IOException, InterruptedException {
    String name = open.pipeline().name();
    open.connections().lock(JobRole.LIVE.nameIn(name));
    new Workspace(invocation.home(), JobRole.LIVE.nameIn(name)).dropState();
    ViewTableSetup.disownState(open.existingTable());
    Catalog catalog = open.catalog();
    new MaintenanceLocks(invocation.home(), name)
        .inTurn(
            () -> change.accept(catalog),
            () -> invocation.terminal().note("Waiting for a round of maintenance to end."));
  }
}
