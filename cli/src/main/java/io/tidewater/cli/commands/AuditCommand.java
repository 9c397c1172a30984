package io.tidewater.cli.commands;

import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.LocalPipeline;
import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.cli.local.OpenTables;
import io.tidewater.cli.local.OpenView;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.run.EmbeddedBatch;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.jobs.audit.Audit;
import io.tidewater.jobs.audit.AuditOptions;
import io.tidewater.jobs.audit.many.ManyTablesAudit;
import io.tidewater.jobs.audit.report.AuditReport;
import io.tidewater.jobs.audit.report.ViewReport;
import io.tidewater.jobs.audit.view.ViewAudit;
import io.tidewater.jobs.many.TableOption;
import io.tidewater.operators.kafka.KafkaAccess;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "audit",
    description =
        "Recompute the table from Kafka, or a view from its inputs, and list the rows that differ.")
public final class AuditCommand implements Subcommand {
  @Mixin private AuditOptions options;

  @Mixin private TableOption tableOption;

  @Override
  public ExitCode run(Invocation invocation) throws Exception {
    int limit = options.limit();
    LocalPipeline any = invocation.openAny(options.file());
    Path scratch = invocation.home().directory("tmp");
    if (any instanceof OpenTables tables) {
      var audit =
          new ManyTablesAudit(tables, options, scratch, invocation.terminal()::resultIfRead);
      return audit.run(tableOption) ? ExitCode.DONE : ExitCode.FAILED;
    }
    if (any instanceof OpenView view) {
      tableOption.requireToName(view.pipeline());
      CompletableFuture<Void> stop = invocation.stopRequested();
      ViewReport report =
          new ViewAudit(view).run(limit, batch -> EmbeddedBatch.run(batch, scratch, stop));
      invocation.terminal().resultIfRead(options.format(report));
      return report.isClean() ? ExitCode.DONE : ExitCode.FAILED;
    }
    OpenPipeline open = (OpenPipeline) any;
    tableOption.requireToName(open.pipeline());
    KafkaAccess kafka = open.kafka();
    open.requireTableToFit();
    AuditReport report = Audit.run(open.progress(), open.catalog(), kafka, scratch, limit);
    invocation.terminal().resultIfRead(options.format(report));
    return report.isClean() ? ExitCode.DONE : ExitCode.FAILED;
  }
}
