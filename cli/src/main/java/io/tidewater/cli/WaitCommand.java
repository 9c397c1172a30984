package io.tidewater.cli;

import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.jobs.Completeness;
import io.tidewater.jobs.Instants;
import io.tidewater.jobs.Standing;
import io.tidewater.jobs.pipeline.Durations;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "wait", description = "Wait until the table is complete up to an instant.")
final class WaitCommand implements Subcommand {
  private static final Duration FIRST_PAUSE = Duration.ofMillis(200);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(2);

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
      description = "Give up after this long, such as 30m; 0s looks once. Default: never.")
  private @Nullable String timeout;

  private @Nullable List<Object> lastSeen;
  private Optional<String> inRepairTopic = Optional.empty();

  @Override
  public ExitCode run(Invocation invocation) throws IOException, InterruptedException {
    Instant instant = Instants.of("--until", until);
    Duration patience = patience();
    long start = System.nanoTime();
    OpenPipeline open = invocation.open(file);
    String told = "";
    for (long pause = FIRST_PAUSE.toMillis();
        ;
        pause = Math.min(2 * pause, LONGEST_PAUSE.toMillis())) {
      Optional<String> obstacle = obstacle(open, instant);
      if (obstacle.isEmpty()) {
        invocation
            .terminal()
            .result(
                "Table %s is complete up to %s."
                    .formatted(open.pipeline().table().name(), instant));
        return ExitCode.DONE;
      }
      long left =
          patience == null ? pause : patience.minusNanos(System.nanoTime() - start).toMillis();
      if (left <= 0) {
        throw CommandException.failed(
            "Not complete up to %s: %s.".formatted(instant, obstacle.get()));
      }
      if (!obstacle.get().equals(told)) {
        told = obstacle.get();
        invocation.terminal().note("Waiting: " + told + ".");
      }
      Thread.sleep(Math.min(pause, left));
    }
  }

  private Optional<String> obstacle(OpenPipeline open, Instant instant)
      throws IOException, InterruptedException {
    Standing standing = open.standing();
    Completeness completeness = new Completeness(standing, instant);
    Optional<String> inTable = completeness.obstacleInTable();
    if (inTable.isPresent() || !completeness.needsRepairTopic()) {
      return inTable;
    }
    // An event that awaits repair goes on doing so until the repair job has moved.
    List<Object> seen = List.of(standing.repair().topics());
    if (!seen.equals(lastSeen)) {
      lastSeen = seen;
      inRepairTopic = open.withBrokerBriefly(completeness::obstacleInRepairTopic);
    }
    return inRepairTopic;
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
