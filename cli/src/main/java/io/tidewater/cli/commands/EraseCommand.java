package io.tidewater.cli.commands;

import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.LocalErasureHost;
import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.cli.terminal.OutputClosedException;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.jobs.erase.Erase;
import io.tidewater.jobs.erase.EraseOptions;
import io.tidewater.jobs.erase.ErasureReceipt;
import io.tidewater.jobs.launch.JobRole;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "erase",
    description = "Erase subjects from the table for good, and print a receipt.")
public final class EraseCommand implements Subcommand {

  private static final Duration UPKEEP_PATIENCE = Duration.ofSeconds(30);
  private static final Duration POLL = Duration.ofMillis(100);

  @Mixin private EraseOptions options;

  @Override
  public ExitCode run(Invocation invocation) throws IOException, InterruptedException {
    Path file = options.file();
    List<String> subjects = options.subjects(invocation.standardInput());
    OpenPipeline open = invocation.open(file);
    open.requireTableToFit();
    String name = JobRole.ERASE.nameIn(open.pipeline().name());
    Path scratch = invocation.home().directory("work").resolve(name);
    Erase erase = new Erase(open.pipeline(), open.catalog(), options.column(), subjects, scratch);
    boolean isLocal = open.pipeline().catalog().equals(invocation.home().catalog());
    var host =
        new LocalErasureHost(open.pipeline(), isLocal, invocation.home(), invocation.terminal());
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

  private static void holdOffUpkeep(OpenPipeline open, Terminal terminal)
      throws InterruptedException {
    long start = System.nanoTime();
    while (!open.connections().tryLock(JobRole.MAINTAIN.nameIn(open.pipeline().name()))) {
      if (System.nanoTime() - start > UPKEEP_PATIENCE.toNanos()) {
        terminal.note("Maintenance is still running. The erasure continues alongside it.");
        return;
      }
      Thread.sleep(POLL.toMillis());
    }
  }
}
