package io.tidewater.cli.commands;

import io.tidewater.cli.broker.LeaseTerm;
import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.KafkaProbe;
import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.status.HealthText;
import io.tidewater.cli.status.StatusJson;
import io.tidewater.cli.status.StatusText;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.jobs.health.ConsumerLag;
import io.tidewater.jobs.health.HealthCheck;
import io.tidewater.jobs.health.HealthChecks;
import io.tidewater.jobs.notice.FieldHistory;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.publish.Publication;
import io.tidewater.jobs.status.Losses;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Table;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "status", description = "Show the pipeline's progress and any warnings.")
public final class StatusCommand implements Subcommand {

  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Option(names = "--json", description = "Print one JSON object.")
  private boolean json;

  @Option(
      names = "--brief",
      description = "Skip the warnings, so that neither Kafka nor manifests are read.")
  private boolean brief;

  @Option(
      names = "--kafka",
      description = "Start the embedded broker if it is not up, to measure the lag.")
  private boolean startBroker;

  @Option(
      names = "--clear-notices",
      description = "First forget the notices about columns, once you have dealt with them.")
  private boolean clearNotices;

  @Option(
      names = "--accept-losses",
      description = "First accept what the table has lost so far, so that wait passes again.")
  private boolean acceptLosses;

  @Override
  public ExitCode run(Invocation invocation) throws IOException, InterruptedException {
    if (brief && startBroker) {
      throw CommandException.badUsage("Give --brief or --kafka, not both.");
    }
    OpenPipeline open = invocation.open(file);
    if (startBroker && open.hasEmbeddedBroker()) {
      open.brokerFor(LeaseTerm.SHORT);
    }
    Table rows = clearNotices ? open.progress().rowsTable() : null;
    if (rows != null) {
      FieldHistory.clear(rows);
    }
    if (acceptLosses) {
      new Losses(open.progress()).accept();
    }
    PipelineProgress status = open.progress();
    List<HealthCheck> signs = brief ? List.of() : signs(status, open, invocation);
    invocation
        .terminal()
        .result(
            json
                ? StatusJson.of(status, signs)
                : StatusText.of(status) + (brief ? "" : "\n" + HealthText.of(signs)));
    return ExitCode.DONE;
  }

  private List<HealthCheck> signs(PipelineProgress status, OpenPipeline open, Invocation invocation)
      throws IOException, InterruptedException {
    // Data that is held back has been read all the same.
    PipelineProgress staged = status.staged();
    ConsumerLag kafka = KafkaProbe.at(open, staged.live(), invocation).orElse(null);
    if (kafka == null && open.hasEmbeddedBroker() && !startBroker && !json) {
      invocation.terminal().note("Lag and retention need the embedded broker. --kafka starts it.");
    }
    List<HealthCheck> signs = new ArrayList<>(HealthChecks.ofStream(staged, kafka, Instant.now()));
    Publication.of(status)
        .ifPresent(publication -> signs.add(HealthChecks.ofPublishing(publication, Instant.now())));
    signs.addAll(HealthChecks.ofTables(staged, open.catalog()));
    return signs;
  }
}
