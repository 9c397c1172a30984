package io.tidewater.cli.commands;

import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.LocalPipeline;
import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.cli.local.OpenTables;
import io.tidewater.cli.local.OpenView;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.run.ContinuousMaintenance;
import io.tidewater.cli.run.MaintenanceLocks;
import io.tidewater.cli.run.WorkerThread;
import io.tidewater.cli.run.Workspace;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.jobs.launch.ConnectedPipeline;
import io.tidewater.jobs.launch.Launcher;
import io.tidewater.jobs.launch.Submission;
import io.tidewater.jobs.maintain.MaintainOptions;
import io.tidewater.jobs.maintain.Maintainer;
import io.tidewater.jobs.maintain.Maintenance;
import io.tidewater.jobs.maintain.TableFailures;
import io.tidewater.jobs.many.MaintenanceSetup;
import io.tidewater.jobs.many.TableLookup;
import io.tidewater.jobs.many.TableOption;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.pipeline.TargetTable;
import io.tidewater.jobs.table.MaintenanceSettings;
import io.tidewater.jobs.view.ViewLauncher;
import io.tidewater.sinks.upkeep.Outcome;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "maintain",
    description = "Compact the pipeline's tables, expire old snapshots and delete orphan files.")
public final class MaintainCommand implements Subcommand {

  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Mixin private TableOption tableOption;

  @Option(names = "--once", description = "Do one thorough round, instead of running until Ctrl-C.")
  private boolean once;

  @Option(names = "--dry-run", description = "Print what --once would do, and change nothing.")
  private boolean dryRun;

  private final AtomicBoolean hasPrinted = new AtomicBoolean();

  @Override
  public ExitCode run(Invocation invocation) throws Exception {
    if (tableOption.name().isPresent() && !once && !dryRun) {
      // It would hold the pipeline's lock, so that nothing maintained the other tables.
      throw CommandException.badUsage("--table requires --once or --dry-run.");
    }
    LocalPipeline open = invocation.openAny(file, tableOption, TableLookup.Reach.CATALOG);
    Terminal terminal = invocation.terminal();
    if (dryRun && open instanceof OpenView view) {
      printPlan(
          settingsOf(view), List.of(view.pipeline().table().name()), view.pipeline(), invocation);
    } else if (dryRun) {
      forEachTable(open, table -> printPlan(table, invocation)).throwIfAny();
    } else {
      MaintenanceLocks locks = new MaintenanceLocks(invocation.home(), open.settings().name());
      invocation.closeAtEnd(locks.claimCommand());
      for (String table : applySettings(open, terminal).tables()) {
        terminal.note(
            "Table %s keeps its own settings, because they could not be changed. The log is %s"
                .formatted(table, invocation.logFile()));
      }
      Workspace workspace = new Workspace(invocation.home(), locks.name());
      if (!once) {
        new ContinuousMaintenance(
                locks, outcome -> print(terminal, outcome), terminal, invocation.logFile())
            .run(
                options -> jobOf(open, options),
                subjectOf(open),
                workspace,
                invocation.stopRequested());
        terminal.note("Stopped.");
        return ExitCode.DONE;
      }
      if (!finishRound(open.maintainer(workspace.scratch()), locks, invocation)) {
        terminal.note("Stopped before the round was over. What it had committed stays.");
        return ExitCode.FAILED;
      }
    }
    if (!hasPrinted.get()) {
      terminal.note(
          (open instanceof OpenPipeline one && one.table().isEmpty())
                  || (open instanceof OpenView view && view.table().isEmpty())
              ? "There is nothing to do: %s does not exist.".formatted(subjectOf(open))
              : "There is nothing to do.");
    }
    return ExitCode.DONE;
  }

  /** The failure of a pipeline's only table is thrown. */
  private static TableFailures forEachTable(LocalPipeline open, MaintenanceSetup.TableStep step)
      throws InterruptedException {
    if (open instanceof OpenPipeline one) {
      one.resolveColumnsFromTable();
      step.take(one);
      return new TableFailures();
    }
    return MaintenanceSetup.forEachTable((OpenTables) open, step);
  }

  private static Submission jobOf(LocalPipeline open, MaintainOptions options)
      throws InterruptedException {
    if (open instanceof OpenView view) {
      return ViewLauncher.prepareMaintenance(view, options);
    }
    return open instanceof OpenPipeline one
        ? Launcher.prepareMaintenance(one, options)
        : MaintenanceSetup.job(((OpenTables) open).set(), options);
  }

  private static String subjectOf(LocalPipeline open) {
    return open instanceof OpenTables
        ? "the tables of " + open.settings().name()
        : open.destination();
  }

  private TableFailures applySettings(LocalPipeline open, Terminal terminal)
      throws InterruptedException {
    if (open instanceof OpenView view) {
      apply(settingsOf(view), terminal);
      return new TableFailures();
    }
    return forEachTable(open, table -> apply(settings(table, terminal), terminal));
  }

  private static MaintenanceSettings settingsOf(OpenView view) throws InterruptedException {
    return MaintenanceSettings.plan(view.pipeline(), view.catalog());
  }

  private void apply(MaintenanceSettings settings, Terminal terminal) {
    settings.apply();
    settings.changes().forEach(change -> print(terminal, change.table(), change.text()));
  }

  private void printPlan(ConnectedPipeline open, Invocation invocation)
      throws InterruptedException {
    List<String> tables =
        open.pipeline().target().tables().stream().map(TargetTable::name).toList();
    printPlan(settings(open, invocation.terminal()), tables, open.pipeline(), invocation);
  }

  private void printPlan(
      MaintenanceSettings settings,
      List<String> tables,
      PipelineSettings pipeline,
      Invocation invocation) {
    Terminal terminal = invocation.terminal();
    settings.changes().forEach(change -> print(terminal, change.table(), "would " + change.text()));
    // A plan writes no scratch file.
    new Maintenance(
            tables,
            pipeline.maintenance().orphanAge(),
            settings.preview(),
            invocation.home().root())
        .plan(Effort.THOROUGH)
        .forEach(outcome -> print(terminal, outcome));
  }

  /** False if Ctrl-C cut it short. */
  private boolean finishRound(Maintainer maintenance, MaintenanceLocks locks, Invocation invocation)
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

  private static MaintenanceSettings settings(ConnectedPipeline open, Terminal terminal)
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
