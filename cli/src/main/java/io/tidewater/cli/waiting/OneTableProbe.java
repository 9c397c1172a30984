package io.tidewater.cli.waiting;

import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.cli.status.LossStatus;
import io.tidewater.jobs.many.TableStop;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.status.Completeness;
import io.tidewater.jobs.status.Losses;
import io.tidewater.streams.progress.ProgressKeys;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Looks at one table, which may be one of many. */
public final class OneTableProbe implements ReadinessProbe {
  private final OpenPipeline open;
  private final Instant until;
  private @Nullable List<Object> lastSeen;
  private Optional<String> inRepairTopic = Optional.empty();

  public OneTableProbe(OpenPipeline open, Instant until) {
    this.open = open;
    this.until = until;
  }

  @Override
  public List<TableReadiness> look(Duration patience, Extent extent)
      throws IOException, InterruptedException {
    return List.of(look(patience));
  }

  TableReadiness look(Duration patience) throws IOException, InterruptedException {
    String name = open.pipeline().target().table().name();
    PipelineProgress progress = open.progressWithin(patience);
    Losses losses = new Losses(progress);
    if (!losses.areAccepted()) {
      return new TableReadiness(name, LossStatus.problem(losses), true, "");
    }
    Optional<String> obstacle =
        open.isOneOfMany() ? leftBehind(progress.table()) : Optional.empty();
    if (obstacle.isEmpty()) {
      obstacle = obstacleIn(progress);
    }
    return new TableReadiness(
        name, obstacle.orElse(null), false, obstacle.isEmpty() ? proviso(losses) : "");
  }

  /** The job of many tables goes on without such a one. */
  private static Optional<String> leftBehind(@Nullable Table table) {
    return table == null
        ? Optional.of("the table does not exist yet")
        : TableStop.in(table, ProgressKeys.LIVE).map(TableStop::describe);
  }

  private Optional<String> obstacleIn(PipelineProgress progress)
      throws IOException, InterruptedException {
    Completeness completeness = new Completeness(progress, until);
    Optional<String> inTable = completeness.obstacleInTable();
    if (inTable.isPresent() || !completeness.needsRepairTopic()) {
      return inTable;
    }
    // An event that awaits repair goes on doing so until the repair job has moved.
    List<Object> seen = List.of(progress.repair().topics());
    if (!seen.equals(lastSeen)) {
      inRepairTopic = open.connections().withBrokerBriefly(completeness::obstacleInRepairTopic);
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
}
