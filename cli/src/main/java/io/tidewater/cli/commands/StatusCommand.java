package io.tidewater.cli.commands;

import io.tidewater.cli.broker.LeaseTerm;
import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.KafkaProbe;
import io.tidewater.cli.local.LocalPipeline;
import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.cli.local.OpenTables;
import io.tidewater.cli.local.OpenView;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.local.TablesProbe;
import io.tidewater.cli.status.HealthStatus;
import io.tidewater.cli.status.KafkaStatus;
import io.tidewater.cli.status.LossStatus;
import io.tidewater.cli.status.RoutedStatus;
import io.tidewater.cli.status.StatusJson;
import io.tidewater.cli.status.StatusText;
import io.tidewater.cli.status.TablesStatus;
import io.tidewater.cli.status.ViewStatus;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.jobs.health.Plurals;
import io.tidewater.jobs.many.TableLookup;
import io.tidewater.jobs.many.TableOption;
import io.tidewater.jobs.notice.FieldHistory;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.status.Losses;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "status",
    description = "Show the table's progress, the job's heartbeat and any warnings.")
public final class StatusCommand implements Subcommand {

  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Mixin private TableOption table;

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
    LocalPipeline open = invocation.openAny(file);
    if (startBroker && open.connections().hasEmbeddedBroker()) {
      open.connections().brokerFor(LeaseTerm.SHORT);
    }
    if (open instanceof OpenView view) {
      showView(view, invocation);
    } else if (open instanceof OpenTables tables) {
      showMany(tables, invocation);
    } else {
      showLone((OpenPipeline) open, invocation);
    }
    return ExitCode.DONE;
  }

  private void showLone(OpenPipeline open, Invocation invocation)
      throws IOException, InterruptedException {
    table.requireToName(open.pipeline());
    acknowledge(open);
    PipelineProgress status = open.progress();
    HealthStatus health = null;
    if (!brief) {
      KafkaStatus kafka = KafkaProbe.status(open, status.staged(), invocation);
      if (kafka.lag() == null) {
        noteEmbeddedBroker(open, invocation);
      }
      health = HealthStatus.of(status, kafka, open.catalog());
    }
    invocation
        .terminal()
        .result(
            json
                ? StatusJson.of(status, health)
                : StatusText.of(status) + (health == null ? "" : "\n" + health.text()));
    if (health != null) {
      requireHealthy(health.warnings(), status, health.isComplete());
    }
  }

  private void showView(OpenView open, Invocation invocation) throws InterruptedException {
    table.requireToName(open.pipeline());
    if (clearNotices || acceptLosses) {
      throw CommandException.badUsage(
          "A view has no notices or losses of its own. Give this option with the pipeline of the input that has them.");
    }
    ViewStatus status = new ViewStatus(open);
    HealthStatus health = brief ? null : status.health();
    invocation.terminal().result(json ? status.json(health) : status.text(health));
    requireHealthy(health == null ? 0 : health.warnings(), null, true);
  }

  private void showMany(OpenTables open, Invocation invocation)
      throws IOException, InterruptedException {
    try (TablesProbe probe = brief ? TablesProbe.brief(open) : TablesProbe.full(open, invocation)) {
      if (!brief && !probe.hasReachedKafka()) {
        noteEmbeddedBroker(open, invocation);
      }
      Optional<TableRoute> chosen =
          table.routeIn(
              new TableLookup(
                  open,
                  probe.hasReachedKafka() ? TableLookup.Reach.BROKERS : TableLookup.Reach.CATALOG));
      if (clearNotices || acceptLosses) {
        for (TableRoute route : chosen.isPresent() ? List.of(chosen.get()) : open.existing()) {
          if (!route.topics().isEmpty()) {
            acknowledge(open.table(route));
          }
        }
      }
      if (chosen.isPresent()) {
        RoutedStatus status = probe.one(chosen.get());
        invocation.terminal().result(json ? status.json().toString() : status.text());
        requireHealthy(status.warningCount(), status.report().progress(), probe.isComplete());
      } else {
        TablesStatus status = probe.all();
        invocation.terminal().result(json ? status.json() : status.text());
        requireHealthy(status.warningCount(), null, probe.isComplete());
      }
    }
  }

  private void acknowledge(OpenPipeline open) throws InterruptedException {
    Table rows = clearNotices ? open.progress().rowsTable() : null;
    if (rows != null) {
      FieldHistory.clear(rows);
    }
    if (acceptLosses) {
      new Losses(open.progress()).accept();
    }
  }

  private void noteEmbeddedBroker(LocalPipeline open, Invocation invocation) {
    if (open.connections().hasEmbeddedBroker() && !startBroker && (!json || failOnWarning)) {
      invocation
          .terminal()
          .note(
              "The lag, the heartbeat and the reasons of dead letters need the embedded broker.%s --kafka starts it."
                  .formatted(
                      open instanceof OpenTables
                          ? " Without it, a table that stopped before it was created may be left out."
                          : ""));
    }
  }

  /** The progress is that of a table whose losses are not among the warnings, if there is one. */
  private void requireHealthy(
      long warnings, @Nullable PipelineProgress progress, boolean isComplete) {
    if (!failOnWarning) {
      return;
    }
    if (warnings > 0) {
      throw CommandException.failed("The status has " + Plurals.count(warnings, "warning") + ".");
    }
    if (progress != null && !new Losses(progress).areAccepted()) {
      throw CommandException.failed(LossStatus.problem(new Losses(progress)));
    }
    if (!isComplete) {
      throw CommandException.failed("Kafka could not be checked, so warnings may be missing.");
    }
  }
}
