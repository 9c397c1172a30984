package io.tidewater.cli.commands;

import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.LocalPipeline;
import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.cli.local.OpenView;
import io.tidewater.cli.local.SnapshotLookup;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.scan.RowFilter;
import io.tidewater.cli.scan.TablePrinter;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.jobs.many.TableLookup.Reach;
import io.tidewater.jobs.many.TableOption;
import io.tidewater.sinks.TableScans;
import io.tidewater.sinks.model.VersionsColumn;
import io.tidewater.sinks.model.ViewDefinition;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "scan", description = "Print the table as JSON lines.")
public final class ScanCommand implements Subcommand {
  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Mixin private TableOption tableOption;

  @Option(names = "--as-of", paramLabel = "SNAPSHOT", description = SnapshotLookup.FORMS)
  private @Nullable String asOf;

  @Option(
      names = "--where",
      paramLabel = "CONDITION",
      description = "Only these rows, such as \"status = 'paid' and amount >= 10\".")
  private @Nullable String where;

  @Option(names = "--limit", paramLabel = "N", description = "Print at most this many rows.")
  private long limit = Long.MAX_VALUE;

  @Override
  public ExitCode run(Invocation invocation) throws IOException, InterruptedException {
    if (limit < 0) {
      throw CommandException.badUsage("--limit must be 0 or more, not " + limit + ".");
    }
    Table table = tableOf(invocation.openAny(file));
    Snapshot snapshot = asOf == null ? null : SnapshotLookup.find(table, "--as-of", asOf);
    if (snapshot != null) {
      SnapshotLookup.noteOnColumns(table, snapshot).ifPresent(invocation.terminal()::note);
    }
    TablePrinter.print(
        snapshot == null ? table : TableScans.asOf(table, snapshot.snapshotId()),
        where == null
            ? RowFilter.ALL
            : RowFilter.of(where, ViewDefinition.shown(VersionsColumn.without(table.schema()))),
        limit,
        invocation.terminal());
    return ExitCode.DONE;
  }

  private Table tableOf(LocalPipeline whole) throws IOException, InterruptedException {
    if (whole instanceof OpenView view) {
      tableOption.requireToName(view.pipeline());
      return view.existingTable();
    }
    OpenPipeline open = Invocation.oneTableOf(whole, tableOption, Reach.CATALOG);
    return open.existingTable(tableOption.name().orElse(open.pipeline().target().table().name()));
  }
}
