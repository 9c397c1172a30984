package io.tidewater.cli.commands;

import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.cli.terminal.OutputClosedException;
import io.tidewater.jobs.audit.Audit;
import io.tidewater.jobs.audit.AuditOptions;
import io.tidewater.jobs.audit.report.AuditReport;
import io.tidewater.operators.kafka.KafkaAccess;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "audit",
    description = "Recompute the table from Kafka, and list the rows that differ.")
public final class AuditCommand implements Subcommand {
  @Mixin private AuditOptions options;

  @Override
  public ExitCode run(Invocation invocation) throws IOException, InterruptedException {
    int limit = options.limit();
    OpenPipeline open = invocation.open(options.file());
    KafkaAccess kafka = open.kafka();
    open.requireTableToFit();
    AuditReport report =
        Audit.run(
            open.progress(), open.catalog(), kafka, invocation.home().directory("tmp"), limit);
    try {
      invocation.terminal().result(options.format(report));
    } catch (OutputClosedException readerLeft) {
      // The exit code must give the verdict even if the reader closed the pipe early.
    }
    return report.isClean() ? ExitCode.DONE : ExitCode.FAILED;
  }
}
