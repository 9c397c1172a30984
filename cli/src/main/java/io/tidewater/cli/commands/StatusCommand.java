package io.tidewater.cli.commands;

import io.tidewater.cli.broker.LeaseTerm;
import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.KafkaProbe;
import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.status.HealthStatus;
import io.tidewater.cli.status.KafkaStatus;
import io.tidewater.cli.status.LossStatus;
import io.tidewater.cli.status.StatusJson;
import io.tidewater.cli.status.StatusText;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.jobs.health.Plurals;
import io.tidewater.jobs.notice.FieldHistory;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.status.Losses;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.iceberg.Table;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "status",
    description = "Show the table's progress, the job's heartbeat and any warnings.")
public final class StatusCommand implements Subcommand {

  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Option(names = "--json", description = "Print one JSON object.")
  private boolean json;

  @Option(
      names = "--brief",
      description = "Skip the health checks, and so read neither Kafka nor manifests.")
  private boolean brief;

  @Option(
      names = "--kafka",
      description =
          "Start the embedded broker if it is not running, to read the lag, the heartbeat and the dead letters.")
  private boolean startBroker;

  @Option(
      names = "--fail-on-warning",
      description =
          "Exit 1 on a warning, on a loss that is not accepted, or if Kafka cannot be checked.")
  private boolean failOnWarning;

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
    if (brief && failOnWarning) {
      throw CommandException.badUsage(
          "Give --brief or --fail-on-warning, not both: --brief skips the checks that warn.");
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
    HealthStatus health = brief ? null : health(status, open, invocation);
    invocation
        .terminal()
        .result(
            json
                ? StatusJson.of(status, health)
                : StatusText.of(status) + (health == null ? "" : "\n" + health.text()));
    if (failOnWarning && health != null) {
      requireHealthy(health, new Losses(status));
    }
    return ExitCode.DONE;
  }

  private HealthStatus health(PipelineProgress status, OpenPipeline open, Invocation invocation)
      throws IOException, InterruptedException {
    KafkaStatus kafka = KafkaProbe.status(open, status.staged(), invocation);
    if (kafka.lag() == null
        && open.hasEmbeddedBroker()
        && !startBroker
        && (!json || failOnWarning)) {
      invocation
          .terminal()
          .note(
              "The lag, the heartbeat and the reasons of dead letters need the embedded broker. --kafka starts it.");
    }
    return HealthStatus.of(status, kafka, open.catalog());
  }

  private static void requireHealthy(HealthStatus health, Losses losses) {
    if (health.warnings() > 0) {
      throw CommandException.failed(
          "The status has " + Plurals.count(health.warnings(), "warning") + ".");
    }
    if (!losses.all().isEmpty() && !losses.areAccepted()) {
      throw CommandException.failed(LossStatus.problem(losses));
    }
    if (!health.isComplete()) {
      throw CommandException.failed("Kafka could not be checked, so warnings may be missing.");
    }
  }
}
