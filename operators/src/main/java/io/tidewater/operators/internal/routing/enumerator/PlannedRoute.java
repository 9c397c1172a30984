package io.tidewater.operators.internal.routing.enumerator;

import io.tidewater.operators.internal.routing.Route;
import io.tidewater.operators.kafka.LogTruncations;
import io.tidewater.operators.source.ResumePoint;
import io.tidewater.operators.source.SourceSettings;
import io.tidewater.operators.source.StartPlanner;
import io.tidewater.operators.source.TopicMetadata;
import io.tidewater.operators.source.internal.PartitionSplit;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;

/**
 * A route that is ready to be opened.
 *
 * @param splits where each of its partitions is to be read from
 * @param disorder as in {@link ResumePoint}
 */
record PlannedRoute(Route route, List<PartitionSplit> splits, String disorder) {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  /** Checks the table's offsets against the brokers', as the source of one table does. */
  static PlannedRoute of(Route route, Admin admin) throws ExecutionException, InterruptedException {
    SourceSettings settings = route.settings();
    // The table first: read later, it could be past the ends that the brokers gave.
    ResumePoint output = settings.continuity().resume().find();
    return new PlannedRoute(
        route,
        StartPlanner.plan(
            settings.continuity(),
            List.of(),
            output,
            TopicMetadata.fetch(admin, settings, TIMEOUT),
            places -> LogTruncations.find(settings.kafka(), admin, places, TIMEOUT)),
        output.disorder());
  }
}
