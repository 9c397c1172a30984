package io.tidewater.jobs.many.status;

import io.tidewater.jobs.health.HealthCheck;
import io.tidewater.jobs.launch.UrlSecrets;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.progress.PipelineProgress;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Where one table of many stands.
 *
 * @param table null if it does not exist, or cannot be loaded
 * @param progress null if it has no topic yet, its options do not suit it, or it cannot be read
 * @param error why it cannot be read, if it cannot
 * @param isDue whether it should exist, having its topics and its columns
 */
public record TableReport(
    TableRoute route,
    @Nullable Table table,
    @Nullable PipelineProgress progress,
    List<Stoppage> stops,
    @Nullable String error,
    boolean isDue) {

  /** Its most pressing condition. */
  public enum State {
    /** It exists, and no job has stopped writing it. */
    ACTIVE,
    STOPPED,
    UNREADABLE,
    /** It does not exist, though a running job would have created it. */
    MISSING,
    /** It does not exist, and awaits its first topic or record. */
    WAITING
  }

  public String name() {
    return route.table();
  }

  public State state() {
    if (error != null) {
      return State.UNREADABLE;
    }
    if (!stops.isEmpty()) {
      return State.STOPPED;
    }
    return table != null ? State.ACTIVE : isDue ? State.MISSING : State.WAITING;
  }

  /** The same table, after this failure to read it. */
  public TableReport unreadable(RuntimeException failure) {
    LoggerFactory.getLogger(TableReport.class).warn("Could not read {}", name(), failure);
    return new TableReport(
        route,
        table,
        null,
        stops,
        UrlSecrets.hide(Objects.requireNonNullElse(failure.getMessage(), failure.toString())),
        isDue);
  }

  /** What its state calls for. */
  public List<HealthCheck.Warning> warnings() {
    List<HealthCheck.Warning> warnings = new ArrayList<>();
    stops.forEach(stop -> warnings.add(stop.warning()));
    if (error != null) {
      warnings.add(
          new HealthCheck.Warning(
              "It cannot be read. " + error,
              "Unless that names a remedy, check that this machine can read the table and its storage."));
    } else if (state() == State.MISSING) {
      warnings.add(
          new HealthCheck.Warning(
              "It has not been created yet.",
              "Start `tidewater run`. If it is running, look for the table's name in its log."));
    }
    return warnings;
  }

  TableReport stoppedBy(Stoppage stop) {
    return new TableReport(
        route,
        table,
        progress,
        Stream.concat(stops.stream(), Stream.of(stop)).toList(),
        error,
        isDue);
  }

  TableReport due() {
    return new TableReport(route, table, progress, stops, error, true);
  }
}
