package io.tidewater.cli.commands;

import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.LocalErasureHost;
import io.tidewater.cli.local.LocalPipeline;
import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.cli.local.OpenTables;
import io.tidewater.cli.local.OpenView;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.cli.terminal.OutputClosedException;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.jobs.erase.Erase;
import io.tidewater.jobs.erase.EraseOptions;
import io.tidewater.jobs.erase.ErasureReceipt;
import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.many.TableLookup;
import io.tidewater.jobs.view.ViewRefusals;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "erase",
    description = "Erase subjects from the tables for good, and print a receipt.")
public final class EraseCommand implements Subcommand {

  private static final Duration UPKEEP_PATIENCE = Duration.ofSeconds(30);
  private static final Duration POLL = Duration.ofMillis(100);

  @Mixin private EraseOptions options;

  @Override
  public ExitCode run(Invocation invocation) throws IOException, InterruptedException {
    Path file = options.file();
    List<String> subjects = options.subjects(invocation.standardInput());
    LocalPipeline open =
        options.withTable(table -> invocation.openAny(file, table, TableLookup.Reach.CATALOG));
    if (open instanceof OpenView) {
      throw ViewRefusals.of("erase");
    }
    String name = JobRole.ERASE.nameIn(open.settings().name());
    Path scratch = invocation.home().directory("work").resolve(name);
    Erase erase = prepare(open, subjects, scratch);
    boolean isLocal = open.settings().catalog().equals(invocation.home().catalog());
    var host =
        new LocalErasureHost(open.settings(), isLocal, invocation.home(), invocation.terminal());
    if (options.isDryRun()) {
      invocation.terminal().result(erase.dryRun(host).toJson());
      return ExitCode.DONE;
    }
    open.connections().lock(name);
    holdOffUpkeep(open, invocation.terminal());
    ErasureReceipt receipt = erase.run(host);
    receipt.action().ifPresent(invocation.terminal()::note);
    boolean passed = receipt.traces().isEmpty();
    if (!passed) {
      invocation
          .terminal()
          .note(
              "The erasure could not be verified. Resolve the traces that the receipt lists, and erase again.");
    } else if (receipt.isEmpty()) {
      invocation
          .terminal()
          .note("Nothing matched. The values are still banned, so check their spelling.");
    }
    try {
      invocation.terminal().result(receipt.toJson());
    } catch (OutputClosedException readerLeft) {
      // The exit code must still say whether the proof passed.
    }
    return passed ? ExitCode.DONE : ExitCode.FAILED;
  }

  private Erase prepare(LocalPipeline open, List<String> subjects, Path scratch)
      throws InterruptedException {
    if (open instanceof OpenTables tables) {
      return Erase.inAllTables(tables.set(), tables.catalog(), options.column(), subjects, scratch);
    }
    OpenPipeline one = (OpenPipeline) open;
    one.requireTableToFit();
    return Erase.inOneTable(one.pipeline(), one.catalog(), options.column(), subjects, scratch);
  }

  private static void holdOffUpkeep(LocalPipeline open, Terminal terminal)
      throws InterruptedException {
    long start = System.nanoTime();
    while (!open.connections().tryLock(JobRole.MAINTAIN.nameIn(open.settings().name()))) {
      if (System.nanoTime() - start > UPKEEP_PATIENCE.toNanos()) {
        terminal.note("Maintenance is still running. The erasure continues alongside it.");
        return;
      }
      Thread.sleep(POLL.toMillis());
    }
  }
}
