package io.tidewater.cli;

import static java.util.stream.Collectors.joining;

import io.tidewater.cli.run.UpkeepLocks;
import io.tidewater.cli.run.Workspace;
import io.tidewater.cli.status.StatusText;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.jobs.Rewind;
import io.tidewater.jobs.Standing;
import io.tidewater.jobs.health.Footholds;
import io.tidewater.sinks.progress.Progress;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.function.Function;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "rollback",
    description = "Take the table's rows and offsets back to an earlier snapshot.")
final class RollbackCommand implements Subcommand {

  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Option(names = "--to-snapshot", paramLabel = "ID", description = "A snapshot of the table.")
  private @Nullable Long snapshot;

  @Option(
      names = {"--to", "--to-instant", "--to-timestamp"},
      paramLabel = "INSTANT",
      description = "The last snapshot committed by then, such as 2026-03-02T10:00:00Z.")
  private @Nullable String time;

  @Override
  public ExitCode run(Invocation invocation) throws IOException, InterruptedException {
    Function<Standing, Rewind> planner = planner();
    OpenPipeline open = invocation.open(file);
    List<String> jobs =
        List.of(
            open.pipeline().name(),
            SideJob.REPAIR.nameFor(open.pipeline()),
            SideJob.REPLAY.nameFor(open.pipeline()));
    jobs.forEach(open::lock);
    Rewind rewind = planner.apply(open.standing());
    // The state goes first: a table without it can always be resumed, whether rolled back or not.
    for (String job : jobs) {
      new Workspace(invocation.home(), job).dropState();
    }
    Catalog catalog = open.catalog();
    new UpkeepLocks(invocation.home(), open.pipeline().name())
        .inTurn(
            () -> rewind.apply(catalog),
            () -> invocation.terminal().note("Waiting for a round of upkeep to end."));
    Terminal terminal = invocation.terminal();
    rewind.steps().forEach(step -> terminal.result(text(step)));
    terminal.result(
        "Offsets before: %s\nOffsets after:  %s"
            .formatted(offsets(rewind.steps().get(0).before()), offsets(rewind.after())));
    terminal.result(
        "The checkpoints under %s are dropped. On a cluster, start the job with --from-table."
            .formatted(invocation.home().root()));
    KafkaLook.at(open, rewind.after(), invocation)
        .flatMap(Footholds::loss)
        .ifPresent(
            loss ->
                terminal.note(
                    "Warning: " + loss + " A run stops there, unless it has --skip-missing."));
    return ExitCode.DONE;
  }

  private Function<Standing, Rewind> planner() {
    Long id = snapshot;
    if (id != null && time == null) {
      return standing -> Rewind.toSnapshot(standing, id);
    }
    if (id != null || time == null) {
      throw CommandException.badUsage("Give either --to-snapshot ID or --to INSTANT.");
    }
    try {
      Instant instant = OffsetDateTime.parse(time).toInstant();
      return standing -> Rewind.toInstant(standing, instant);
    } catch (DateTimeParseException e) {
      throw CommandException.badUsage(
          "--to takes an instant with its zone, such as 2026-03-02T10:00:00Z, not '" + time + "'.");
    }
  }

  private static String text(Rewind.Step step) {
    Snapshot to = step.to();
    String place =
        to == null
            ? "empty"
            : "at snapshot %s, committed %s"
                .formatted(to.snapshotId(), Instant.ofEpochMilli(to.timestampMillis()));
    return step.undone() == 0
        ? "Table %s was already %s.".formatted(step.table(), place)
        : "Table %s is now %s. Snapshots undone: %s.".formatted(step.table(), place, step.undone());
  }

  private static String offsets(Progress progress) {
    return progress.topics().isEmpty()
        ? "none, so a run begins at source.start"
        : progress.topics().entrySet().stream()
            .map(topic -> StatusText.offsets(topic.getKey(), topic.getValue()))
            .collect(joining("; "));
  }
}
