package io.tidewater.cli.commands;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidewater.cli.connection.ConnectionCheck;
import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.LocalPipeline;
import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.cli.local.OpenTables;
import io.tidewater.cli.local.OpenView;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.cli.waiting.ManyTablesProbe;
import io.tidewater.cli.waiting.OneTableProbe;
import io.tidewater.cli.waiting.ReadinessProbe;
import io.tidewater.cli.waiting.ReadinessProbe.Extent;
import io.tidewater.cli.waiting.TableReadiness;
import io.tidewater.cli.waiting.ViewProbe;
import io.tidewater.jobs.launch.UrlSecrets;
import io.tidewater.jobs.many.TableOption;
import io.tidewater.jobs.pipeline.yaml.values.Durations;
import io.tidewater.jobs.pipeline.yaml.values.Instants;
import io.tidewater.jobs.table.access.Outages;
import io.tidewater.sinks.retry.Retry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "wait", description = "Wait until the table is complete up to an instant.")
public final class WaitCommand implements Subcommand {
  private static final Duration FIRST_PAUSE = Duration.ofMillis(200);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(2);
  private static final Duration SLOWEST_ANSWER = Duration.ofMinutes(5);
  private static final Duration NO_TIMEOUT = ChronoUnit.CENTURIES.getDuration();

  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Mixin private TableOption tableOption;

  @Option(
      names = "--until",
      required = true,
      paramLabel = "INSTANT",
      description = "Such as 2026-03-02T10:00:00Z.")
  private String until;

  @Option(
      names = "--timeout",
      paramLabel = "D",
      description = "Give up after this long, such as 30m; 0s checks once. Default: never.")
  private @Nullable String timeout;

  @Option(names = "--json", description = "Print one JSON object.")
  private boolean json;

  private Duration answerPatience = ConnectionCheck.PATIENCE;
  private boolean coversMany;
  private List<TableReadiness> tables = List.of();
  private @Nullable String outage;
  private String lastTold = "";

  @Override
  public ExitCode run(Invocation invocation) throws IOException, InterruptedException {
    Instant instant = Instants.of("--until", until);
    Duration patience = patience();
    long start = System.nanoTime();
    ReadinessProbe probe = probeOf(invocation.openAny(file), instant);
    Supplier<Duration> left =
        () -> (patience == null ? NO_TIMEOUT : patience).minusNanos(System.nanoTime() - start);
    Terminal terminal = invocation.terminal();
    Retry polling = Retry.polling().pausing(FIRST_PAUSE, LONGEST_PAUSE).within(left.get());
    var unused = polling.awaitTrue(() -> isDecided(probe, left, terminal));
    if (coversMany && !isComplete() && outage == null && !lastTold.isEmpty()) {
      // A table that was complete at an earlier look may have stopped since.
      look(probe, Extent.ALL, Duration.ZERO);
    }
    if (json) {
      terminal.resultIfRead(json().toString());
    } else if (coversMany || isComplete()) {
      tables.forEach(table -> terminal.resultIfRead(table.text(instant)));
    }
    if (!isComplete()) {
      throw CommandException.failed(
          "Not complete up to "
              + instant
              + (coversMany || tables.isEmpty() ? ": " + obstacle() + "." : tables.get(0).why()));
    }
    return ExitCode.DONE;
  }

  private ReadinessProbe probeOf(LocalPipeline open, Instant instant) {
    if (open instanceof OpenTables many) {
      coversMany = tableOption.name().isEmpty();
      return new ManyTablesProbe(many, tableOption.name().orElse(null), instant);
    }
    if (open instanceof OpenView view) {
      tableOption.requireToName(view.pipeline());
      return new ViewProbe(view, instant);
    }
    OpenPipeline one = (OpenPipeline) open;
    tableOption.requireToName(one.pipeline());
    return new OneTableProbe(one, instant);
  }

  /** Looks once. If there is time to look again, it tells the user of a new obstacle. */
  private boolean isDecided(ReadinessProbe probe, Supplier<Duration> left, Terminal terminal)
      throws IOException, InterruptedException {
    look(probe, Extent.PENDING, left.get());
    if (isComplete() || tables.stream().anyMatch(TableReadiness::isHopeless)) {
      return true;
    }
    if (!obstacle().equals(lastTold) && left.get().toMillis() > 0) {
      lastTold = obstacle();
      terminal.note("Waiting: " + lastTold + ".");
    }
    return false;
  }

  /** A catalog or a broker that is slow or away is waited for like anything else. */
  private void look(ReadinessProbe probe, Extent extent, Duration left)
      throws IOException, InterruptedException {
    Duration allowed = Collections.min(List.of(answerPatience, left));
    try {
      tables = probe.look(Collections.max(List.of(allowed, ConnectionCheck.PATIENCE)), extent);
      outage = null;
    } catch (RuntimeException e) {
      if (!Outages.isKnownOutage(e)) {
        throw e;
      }
      LoggerFactory.getLogger(WaitCommand.class).warn("Could not check the table; trying again", e);
      // Allow more time on each try, so that a catalog that is always slow can answer.
      answerPatience = Collections.min(List.of(answerPatience.multipliedBy(2), SLOWEST_ANSWER));
      String line = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
      tables = List.of();
      outage = UrlSecrets.hide(line).replaceFirst("\\.$", "");
    }
  }

  private boolean isComplete() {
    return !tables.isEmpty() && tables.stream().allMatch(TableReadiness::isComplete);
  }

  private String obstacle() {
    List<TableReadiness> pending = tables.stream().filter(table -> !table.isComplete()).toList();
    if (pending.isEmpty()) {
      return outage == null ? "the pipeline has no tables yet" : outage;
    }
    TableReadiness first =
        pending.stream().filter(TableReadiness::isHopeless).findFirst().orElse(pending.get(0));
    String why = String.valueOf(first.obstacle());
    return coversMany
        ? "%d of %d tables, such as %s: %s"
            .formatted(pending.size(), tables.size(), first.table(), why.replaceFirst("\\.$", ""))
        : why;
  }

  private ObjectNode json() {
    if (!coversMany && !tables.isEmpty()) {
      return tables.get(0).json();
    }
    ObjectNode all =
        JsonNodeFactory.instance
            .objectNode()
            .put("complete", isComplete())
            .put("reason", isComplete() ? null : obstacle());
    if (coversMany) {
      all.putArray("tables").addAll(tables.stream().map(TableReadiness::json).toList());
    }
    return all;
  }

  private @Nullable Duration patience() {
    return timeout == null
        ? null
        : Durations.parse(timeout)
            .orElseThrow(
                () ->
                    CommandException.badUsage(
                        "--timeout takes a duration such as 30s or 2h, not '" + timeout + "'."));
  }
}
