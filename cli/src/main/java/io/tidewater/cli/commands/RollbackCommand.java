package io.tidewater.cli.commands;

import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.LocalRollback;
import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.jobs.many.TableLookup.Reach;
import io.tidewater.jobs.many.TableOption;
import io.tidewater.jobs.pipeline.RunOptions.OnHarm;
import io.tidewater.jobs.pipeline.yaml.values.Instants;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.rollback.RollbackPlan;
import io.tidewater.sinks.Staging;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.function.Function;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "rollback",
    description = "Roll the table's rows and offsets back to an earlier snapshot.")
public final class RollbackCommand implements Subcommand {

  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Mixin private TableOption tableOption;

  @Option(names = "--to-snapshot", paramLabel = "ID", description = "A snapshot of the table.")
  private @Nullable Long snapshot;

  @Option(
      names = {"--to", "--to-instant", "--to-timestamp"},
      paramLabel = "INSTANT",
      description = "The last snapshot committed by then, such as 2026-03-02T10:00:00Z.")
  private @Nullable String time;

  @Option(
      names = "--force",
      description = "Roll back even if Kafka no longer has the records, whose rows are then lost.")
  private boolean force;

  @Override
  public ExitCode run(Invocation invocation) throws IOException, InterruptedException {
    Function<PipelineProgress, RollbackPlan> planner = planner();
    OpenPipeline open = invocation.open(file, tableOption, Reach.CATALOG);
    tableOption.requireOutput(open.pipeline());
    boolean wasHolding = open.table().filter(Staging::isHolding).isPresent();
    RollbackPlan rewind = LocalRollback.apply(open, planner, OnHarm.of(force), invocation);
    rewind.steps().forEach(step -> invocation.terminal().result(text(step)));
    if (wasHolding) {
      invocation.terminal().result("The staged data was discarded.");
    }
    LocalRollback.tellOffsets(open, rewind, invocation);
    return ExitCode.DONE;
  }

  private Function<PipelineProgress, RollbackPlan> planner() {
    Long id = snapshot;
    if (id != null && time == null) {
      return progress -> RollbackPlan.toSnapshot(progress, id);
    }
    if (id != null || time == null) {
      throw CommandException.badUsage("Give either --to-snapshot ID or --to INSTANT.");
    }
    Instant instant = Instants.of("--to", time);
    return progress -> RollbackPlan.toInstant(progress, instant);
  }

  private static String text(RollbackPlan.Step step) {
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
}
