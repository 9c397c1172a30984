package io.tidewater.cli.commands;

import io.tidewater.cli.connection.ConnectionCheck;
import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.status.LossStatus;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.jobs.launch.UrlSecrets;
import io.tidewater.jobs.pipeline.yaml.values.Durations;
import io.tidewater.jobs.pipeline.yaml.values.Instants;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.status.Completeness;
import io.tidewater.jobs.status.Losses;
import io.tidewater.jobs.table.access.Outages;
import io.tidewater.sinks.retry.Retry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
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

  private Duration answerPatience = ConnectionCheck.PATIENCE;
  private String proviso = "";
  private String lastObstacle = "";
  private @Nullable List<Object> lastSeen;
  private Optional<String> inRepairTopic = Optional.empty();

  @Override
  public ExitCode run(Invocation invocation) throws IOException, InterruptedException {
    Instant instant = Instants.of("--until", until);
    Duration patience = patience();
    long start = System.nanoTime();
    OpenPipeline open = invocation.open(file);
    Supplier<Duration> left =
        () -> (patience == null ? NO_TIMEOUT : patience).minusNanos(System.nanoTime() - start);
    Retry polling = Retry.polling().pausing(FIRST_PAUSE, LONGEST_PAUSE).within(left.get());
    if (!polling.awaitTrue(() -> isComplete(invocation, open, instant, left))) {
      throw CommandException.failed("Not complete up to %s: %s.".formatted(instant, lastObstacle));
    }
    invocation
        .terminal()
        .result(
            "Table %s is complete up to %s.%s"
                .formatted(open.pipeline().target().table().name(), instant, proviso));
    return ExitCode.DONE;
  }

  /** Looks once. If there is time to look again, it tells the user of a new obstacle. */
  private boolean isComplete(
      Invocation invocation, OpenPipeline open, Instant instant, Supplier<Duration> left)
      throws IOException, InterruptedException {
    Optional<String> obstacle = obstacleOrOutage(open, instant, left.get());
    if (obstacle.isEmpty()) {
      return true;
    }
    if (!obstacle.get().equals(lastObstacle) && left.get().toMillis() > 0) {
      invocation.terminal().note("Waiting: " + obstacle.get() + ".");
    }
    lastObstacle = obstacle.get();
    return false;
  }

  /** A catalog or a broker that is slow or away is waited for like anything else. */
  private Optional<String> obstacleOrOutage(OpenPipeline open, Instant instant, Duration left)
      throws IOException, InterruptedException {
    Duration allowed = Collections.min(List.of(answerPatience, left));
    try {
      return obstacle(
          open,
          open.progressWithin(Collections.max(List.of(allowed, ConnectionCheck.PATIENCE))),
          instant);
    } catch (RuntimeException e) {
      if (!Outages.isKnownOutage(e)) {
        throw e;
      }
      LoggerFactory.getLogger(WaitCommand.class).warn("Could not check the table; trying again", e);
      // Allow more time on each try, so that a catalog that is always slow can answer.
      answerPatience = Collections.min(List.of(answerPatience.multipliedBy(2), SLOWEST_ANSWER));
      String line = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
      return Optional.of(UrlSecrets.hide(line).replaceFirst("\\.$", ""));
    }
  }

  private Optional<String> obstacle(OpenPipeline open, PipelineProgress progress, Instant instant)
      throws IOException, InterruptedException {
    Losses losses = new Losses(progress);
    if (!losses.areAccepted()) {
      throw CommandException.failed(
          "Not complete up to %s. %s".formatted(instant, LossStatus.problem(losses)));
    }
    proviso = proviso(losses);
    Completeness completeness = new Completeness(progress, instant);
    Optional<String> inTable = completeness.obstacleInTable();
    if (inTable.isPresent() || !completeness.needsRepairTopic()) {
      return inTable;
    }
    // An event that awaits repair goes on doing so until the repair job has moved.
    List<Object> seen = List.of(progress.repair().topics());
    if (!seen.equals(lastSeen)) {
      inRepairTopic = open.withBrokerBriefly(completeness::obstacleInRepairTopic);
      lastSeen = seen;
    }
    return inRepairTopic;
  }

  /** A dead letter may have no event time, so all of them are mentioned and none is waited for. */
  private static String proviso(Losses losses) {
    long dead = losses.deadLetters();
    return (dead == 0
            ? ""
            : " It lacks dead letters (%d): see `tidewater peek PIPELINE dead`.".formatted(dead))
        + (losses.all().isEmpty() ? "" : " Accepted losses: " + LossStatus.summary(losses) + ".");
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
