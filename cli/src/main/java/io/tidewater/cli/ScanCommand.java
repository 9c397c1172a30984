package io.tidewater.cli;

import io.tidewater.cli.scan.TablePrinter;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.iceberg.Table;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "scan", description = "Print the table as JSON lines.")
final class ScanCommand implements Subcommand {
  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Override
  public ExitCode run(Invocation invocation) throws IOException, InterruptedException {
    OpenPipeline open = invocation.open(file);
    Table table =
        open.table()
            .orElseThrow(
                () ->
                    CommandException.failed(
                        "Table %s does not exist yet. `tidewater run` creates it."
                            .formatted(open.pipeline().table().name())));
    TablePrinter.print(table, invocation.terminal());
    return ExitCode.DONE;
  }
}
