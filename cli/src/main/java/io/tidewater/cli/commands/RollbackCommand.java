package io.tidewater.cli.commands;

import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.LocalPipeline;
import io.tidewater.cli.local.LocalRollback;
import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.cli.local.OpenView;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.jobs.many.TableLookup.Reach;
import io.tidewater.jobs.many.TableOption;
import io.tidewater.jobs.pipeline.RunOptions.OnHarm;
import io.tidewater.jobs.pipeline.yaml.values.Instants;
import io.tidewater.jobs.rollback.RollbackPlan;
import io.tidewater.jobs.rollback.RollbackTarget;
import io.tidewater.sinks.Staging;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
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
    RollbackTarget target = target();
    LocalPipeline whole = invocation.openAny(file);
    if (whole instanceof OpenView view) {
      return rollBack(view, target, invocation);
    }
    OpenPipeline open = Invocation.oneTableOf(whole, tableOption, Reach.CATALOG);
    tableOption.requireOutput(open.pipeline());
    boolean wasHolding = open.table().filter(Staging::isHolding).isPresent();
    RollbackPlan rewind =
        LocalRollback.apply(
            open, progress -> RollbackPlan.to(progress, target), OnHarm.of(force), invocation);
    rewind.steps().forEach(step -> invocation.terminal().result(text(step)));
    if (wasHolding) {
      invocation.terminal().result("The staged data was discarded.");
    }
    LocalRollback.tellOffsets(open, rewind, invocation);
    return ExitCode.DONE;
  }

  private ExitCode rollBack(OpenView view, RollbackTarget target, Invocation invocation)
      throws IOException, InterruptedException {
    tableOption.requireToName(view.pipeline());
    Optional<Table> table = view.table();
    boolean wasHolding = table.filter(Staging::isHolding).isPresent();
    RollbackPlan rewind =
        RollbackPlan.ofView(view.pipeline().table().name(), table.orElse(null), target);
    LocalRollback.rewind(view, rewind::apply, invocation);
    invocation
        .terminal()
        .result(
            text(rewind.steps().get(0))
                + (wasHolding ? "\nThe staged data was discarded." : "")
                + "\nThe next run computes the view afresh from its inputs as they are then, so correct them or the query first.");
    return ExitCode.DONE;
  }

  private RollbackTarget target() {
    Long id = snapshot;
    if (id != null && time == null) {
      return new RollbackTarget.ById(id);
    }
    if (id != null || time == null) {
      throw CommandException.badUsage("Give either --to-snapshot ID or --to INSTANT.");
    }
    return new RollbackTarget.ByTime(Instants.of("--to", time));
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
