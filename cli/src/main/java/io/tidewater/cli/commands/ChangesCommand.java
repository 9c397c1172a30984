package io.tidewater.cli.commands;

import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.LocalPipeline;
import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.cli.local.OpenView;
import io.tidewater.cli.local.SnapshotLookup;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.run.ChangeFollower;
import io.tidewater.cli.scan.ChangePrinter;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.jobs.many.TableLookup.Reach;
import io.tidewater.jobs.many.TableOption;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.sinks.changes.TableChangeSource;
import io.tidewater.sinks.model.TableColumns;
import io.tidewater.sinks.model.ViewDefinition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "changes",
    description =
        "Print the net inserts, updates and deletes between two snapshots, or as they come.")
public final class ChangesCommand implements Subcommand {
  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Mixin private TableOption tableOption;

  @Option(names = "--from-snapshot", paramLabel = "SNAPSHOT", description = SnapshotLookup.FORMS)
  private @Nullable String from;

  @Option(
      names = "--to-snapshot",
      paramLabel = "SNAPSHOT",
      description = "The last snapshot, in the same forms. Default: the current one.")
  private @Nullable String to;

  @Option(
      names = "--follow",
      description = "Print the table's rows as inserts, and then its changes until Ctrl-C.")
  private boolean follows;

  @Override
  public ExitCode run(Invocation invocation) throws Exception {
    if (follows ? from != null || to != null : from == null) {
      throw CommandException.badUsage(
          "Give either --from-snapshot, or --follow without a snapshot.");
    }
    Subject subject = subjectIn(invocation.openAny(file));
    if (from == null) {
      follow(subject, invocation);
      return ExitCode.DONE;
    }
    Table table = subject.table;
    Snapshot first = SnapshotLookup.find(table, "--from-snapshot", from);
    Snapshot last =
        to == null ? table.currentSnapshot() : SnapshotLookup.find(table, "--to-snapshot", to);
    Stream.concat(Stream.of(first), Stream.ofNullable(last))
        .flatMap(snapshot -> SnapshotLookup.noteOnColumns(table, snapshot).stream())
        .forEach(invocation.terminal()::note);
    ChangePrinter printer =
        new ChangePrinter(table, subject.key, invocation.home().directory("tmp"));
    invocation.terminal().note(printer.print(first, last, invocation.terminal()));
    return ExitCode.DONE;
  }

  private static void follow(Subject subject, Invocation invocation) throws Exception {
    CompletableFuture<Void> stop = invocation.stopRequested();
    Path scratch = Files.createTempDirectory(invocation.home().directory("tmp"), "follow-");
    invocation.<AutoCloseable>closeAtEnd(() -> FileUtils.deleteDirectory(scratch.toFile()));
    TableChangeSource source =
        TableChangeSource.builder(subject.pipeline.connections()::catalog, subject.name)
            .key(subject.key.toArray(String[]::new))
            .scratchDirectory(scratch)
            .build();
    invocation.terminal().note("Following table " + subject.name + ". Stop with Ctrl-C.");
    ChangeFollower.follow(source, scratch, invocation.terminal(), stop, invocation.logFile());
  }

  /** The table whose changes are printed, with its key under today's names. */
  private record Subject(PipelineSettings pipeline, String name, Table table, List<String> key) {}

  private Subject subjectIn(LocalPipeline whole) throws IOException, InterruptedException {
    if (whole instanceof OpenView view) {
      tableOption.requireToName(view.pipeline());
      Table table = view.existingTable();
      return new Subject(
          view.pipeline(),
          view.pipeline().table().name(),
          table,
          ViewDefinition.in(table.properties()).orElseThrow().key());
    }
    OpenPipeline open = Invocation.oneTableOf(whole, tableOption, Reach.CATALOG);
    tableOption.requireOutput(open.pipeline());
    Table table = open.existingTable();
    open.resolveColumnsFromTable();
    Pipeline pipeline = open.pipeline();
    return new Subject(
        pipeline, pipeline.target().table().name(), table, keyToday(pipeline, table));
  }

  /** Another engine may have renamed the columns. */
  private static List<String> keyToday(Pipeline pipeline, Table table) {
    Types.StructType known =
        TableColumns.of(table, TableSetup.outputSchema(pipeline)).known().asStruct();
    List<String> key = TableSetup.outputKey(pipeline);
    if (key.stream().anyMatch(name -> known.field(name) == null)) {
      throw CommandException.failed(
          "Table %s lacks the pipeline's key %s.".formatted(pipeline.target().table().name(), key));
    }
    return key.stream()
        .map(name -> table.schema().findField(known.field(name).fieldId()).name())
        .toList();
  }
}
