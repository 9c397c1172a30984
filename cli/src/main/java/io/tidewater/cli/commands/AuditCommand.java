package io.tidewater.cli.commands;

import io.tidewater.cli.broker.Stay;
import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.cli.terminal.OutputClosedException;
import io.tidewater.jobs.audit.Audit;
import io.tidewater.jobs.audit.report.AuditReport;
import io.tidewater.jobs.audit.report.ReportJson;
import io.tidewater.jobs.audit.report.ReportText;
import io.tidewater.operators.kafka.KafkaAccess;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "audit",
    description = "Recompute the table from Kafka, and list the rows that differ.")
public final class AuditCommand implements Subcommand {
  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Option(names = "--json", description = "Print one JSON object.")
  private boolean json;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "List at most N rows of each table. All are counted. Default: 20")
  private int limit = 20;

  @Override
  public ExitCode run(Invocation invocation) throws IOException, InterruptedException {
    if (limit < 0) {
      throw CommandException.badUsage("--limit must be 0 or more, not " + limit + ".");
    }
    OpenPipeline open = invocation.open(file);
    KafkaAccess kafka = open.brokerFor(Stay.SHORT);
    open.requireTableToFit();
    AuditReport report =
        Audit.run(
            open.progress(), open.catalog(), kafka, invocation.home().directory("tmp"), limit);
    try {
      invocation.terminal().result(json ? ReportJson.of(report) : ReportText.of(report));
    } catch (OutputClosedException readerLeft) {
      // The verdict stands, however much of it was read.
    }
    return report.isClean() ? ExitCode.DONE : ExitCode.FAILED;
  }
}
