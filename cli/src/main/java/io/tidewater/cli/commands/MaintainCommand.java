package io.tidewater.cli.commands;

import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.run.ContinuousMaintenance;
import io.tidewater.cli.run.MaintenanceLocks;
import io.tidewater.cli.run.WorkerThread;
import io.tidewater.cli.run.Workspace;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.jobs.maintain.Maintenance;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.table.MaintenanceSettings;
import io.tidewater.sinks.upkeep.Outcome;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "maintain",
    description = "Compact the pipeline's tables, expire old snapshots and delete orphan files.")
public final class MaintainCommand implements Subcommand {

  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Option(names = "--once", description = "Do one thorough round, instead of running until Ctrl-C.")
  private boolean once;

  @Option(names = "--dry-run", description = "Print what --once would do, and change nothing.")
  private boolean dryRun;

  private final AtomicBoolean hasPrinted = new AtomicBoolean();

  @Override
  public ExitCode run(Invocation invocation) throws Exception {
    OpenPipeline open = invocation.open(file);
    open.resolveColumnsFromTable();
    Terminal terminal = invocation.terminal();
    if (dryRun) {
      printPlan(open, invocation);
    } else {
      MaintenanceLocks locks = new MaintenanceLocks(invocation.home(), open.pipeline().name());
      invocation.closeAtEnd(locks.claimCommand());
      MaintenanceSettings settings = settings(open, terminal);
      settings.apply();
      settings.changes().forEach(change -> print(terminal, change.table(), change.text()));
      Workspace workspace = new Workspace(invocation.home(), locks.name());
      if (!once) {
        new ContinuousMaintenance(
                locks, outcome -> print(terminal, outcome), terminal, invocation.logFile())
            .run(open, workspace, invocation.stopRequested());
        terminal.note("Stopped.");
        return ExitCode.DONE;
      }
      if (!finishRound(
          new Maintenance(open.pipeline(), open.catalog(), workspace.scratch()),
          locks,
          invocation)) {
        terminal.note("Stopped before the round was over. What it had committed stays.");
        return ExitCode.FAILED;
      }
    }
    if (!hasPrinted.get()) {
      terminal.note(
          open.table().isPresent()
              ? "There is nothing to do."
              : "There is nothing to do: table %s does not exist."
                  .formatted(open.pipeline().target().table().name()));
    }
    return ExitCode.DONE;
  }

  private void printPlan(OpenPipeline open, Invocation invocation) throws InterruptedException {
    Terminal terminal = invocation.terminal();
    Pipeline pipeline = open.pipeline();
    MaintenanceSettings settings = settings(open, terminal);
    settings.changes().forEach(change -> print(terminal, change.table(), "would " + change.text()));
    // A plan writes no scratch file.
    new Maintenance(pipeline, settings.preview(), invocation.home().root())
        .plan(Effort.THOROUGH)
        .forEach(outcome -> print(terminal, outcome));
  }

  /** False if Ctrl-C cut it short. */
  private boolean finishRound(
      Maintenance maintenance, MaintenanceLocks locks, Invocation invocation)
      throws InterruptedException {
    Terminal terminal = invocation.terminal();
    var stopRequested = invocation.stopRequested();
    try (WorkerThread round =
        new WorkerThread(
            "upkeep",
            () ->
                locks.inTurn(
                    () -> maintenance.round(Effort.THOROUGH, outcome -> print(terminal, outcome)),
                    () ->
                        terminal.note(
                            "Waiting for another command's work on the table to end.")))) {
      return round.await(stopRequested);
    }
  }

  private static MaintenanceSettings settings(OpenPipeline open, Terminal terminal)
      throws InterruptedException {
    MaintenanceSettings settings = MaintenanceSettings.plan(open.pipeline(), open.catalog());
    for (MaintenanceSettings.Remark obstacle : settings.obstacles()) {
      terminal.note(
          "Table %s keeps its own settings, because it does not fit the file: %s."
              .formatted(obstacle.table(), obstacle.text()));
    }
    return settings;
  }

  private void print(Terminal terminal, Outcome outcome) {
    print(terminal, outcome.table(), outcome.text());
  }

  private void print(Terminal terminal, String table, String text) {
    hasPrinted.set(true);
    terminal.result(table + ": " + text);
  }
}
