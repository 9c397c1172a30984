package io.tidewater.cli.commands;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.jobs.many.TableLookup.Reach;
import io.tidewater.jobs.many.TableOption;
import io.tidewater.jobs.progress.LiveRun;
import java.io.IOException;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "runs",
    description = "List the runs of the live job, each with the snapshot that it ended on.")
public final class RunsCommand implements Subcommand {
  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Mixin private TableOption tableOption;

  @Option(names = "--json", description = "Print a line of JSON for each run.")
  private boolean json;

  @Option(names = "--limit", paramLabel = "N", description = "List the newest N. Default: 20")
  private int limit = 20;

  @Override
  public ExitCode run(Invocation invocation) throws IOException, InterruptedException {
    if (limit < 1) {
      throw CommandException.badUsage("--limit must be 1 or more, not " + limit + ".");
    }
    OpenPipeline open = invocation.open(file, tableOption, Reach.CATALOG);
    tableOption.requireOutput(open.pipeline());
    List<LiveRun> runs = LiveRun.newest(open.progress(), limit);
    Terminal terminal = invocation.terminal();
    if (runs.isEmpty()) {
      terminal.note("The table has no commit of the live job.");
    } else if (!json) {
      terminal.result(line("First commit", "Last commit", "Last snapshot", "Read", "Dead"));
    }
    runs.forEach(run -> terminal.result(json ? json(run) : text(run)));
    return ExitCode.DONE;
  }

  private static String text(LiveRun run) {
    return line(
        run.firstCommit().truncatedTo(ChronoUnit.SECONDS).toString(),
        run.lastCommit().truncatedTo(ChronoUnit.SECONDS).toString(),
        Long.toString(run.snapshotId()),
        String.format(Locale.ROOT, "%,d", run.read()),
        String.format(Locale.ROOT, "%,d", run.dead()));
  }

  private static String line(String first, String last, String snapshot, String read, String dead) {
    return "%-20s  %-20s  %-19s %11s %8s".formatted(first, last, snapshot, read, dead);
  }

  private static String json(LiveRun run) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("first_commit", run.firstCommit().toString())
        .put("last_commit", run.lastCommit().toString())
        // As a number, tools that read it into a double would round it.
        .put("snapshot_id", Long.toString(run.snapshotId()))
        .put("read", run.read())
        .put("dead", run.dead())
        .toString();
  }
}
