package io.tidewater.jobs.many;

import io.tidewater.jobs.launch.UrlSecrets;
import io.tidewater.jobs.pipeline.Connections;
import io.tidewater.jobs.pipeline.many.TableMark;
import io.tidewater.operators.internal.routing.RouteStop;
import io.tidewater.sinks.Staging;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.streams.internal.routes.commit.StopLog;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.Table;

/**
 * Why a job has stopped writing one table of many, as a property of that table says.
 *
 * @param isRetried whether the job tries again by itself, and not only at its next start
 */
public record TableStop(Instant at, boolean isRetried, String reason) {
  private static final String PREFIX = "tidewater.stopped.v1.";
  private static final String RETRIED = "retried";
  private static final int FIELDS = 4;

  /** Hive allows a property 4,000 characters. */
  private static final int MAX_REASON = 3000;

  /**
   * Empty unless the job of this name has stopped writing the table, and has not started again. A
   * note is void once the job has committed a later batch, as a pipeline of the table's own may.
   */
  public static Optional<TableStop> in(Table table, String job) {
    String[] fields = table.properties().getOrDefault(PREFIX + job, "").split(";", FIELDS);
    return fields.length < FIELDS || isOvertaken(fields[2], batchIn(table, job))
        ? Optional.empty()
        : Optional.of(
            new TableStop(
                Instant.ofEpochMilli(Long.parseLong(fields[0])),
                fields[1].equals(RETRIED),
                fields[3]));
  }

  private static boolean isOvertaken(String then, String now) {
    return !then.isEmpty() && !now.isEmpty() && Long.parseLong(now) > Long.parseLong(then);
  }

  /** The number of the job's newest batch; empty if the progress cannot be read. */
  private static String batchIn(Table table, String job) {
    try {
      return Long.toString(TableProgress.of(Staging.view(table), job).batch().number());
    } catch (TableConflictException e) {
      return "";
    }
  }

  /** What to say of the table, without a full stop at the end. */
  public String describe() {
    return "the job stopped writing it at %s, and tries again %s: %s"
        .formatted(
            at.truncatedTo(ChronoUnit.SECONDS),
            isRetried ? "by itself" : "at its next start",
            reason.strip().replaceFirst("\\.$", ""));
  }

  /** Keeps a job's stops in its tables. A stop of a table that does not exist is only logged. */
  record Notes(Connections connections, String job) implements StopLog {
    @Override
    public void stopped(String route, RouteStop stop) {
      // A table that the pipeline has never marked may be somebody else's.
      with(
          route,
          table ->
              TableMark.of(table)
                  .ifPresent(
                      mark ->
                          table
                              .updateProperties()
                              .set(PREFIX + job, textOf(stop, table))
                              .commit()));
    }

    @Override
    public void started(String route) {
      with(
          route,
          table -> {
            if (table.properties().containsKey(PREFIX + job)) {
              table.updateProperties().remove(PREFIX + job).commit();
            }
          });
    }

    private String textOf(RouteStop stop, Table table) {
      String reason = UrlSecrets.hide(stop.reason());
      return String.join(
          ";",
          Long.toString(System.currentTimeMillis()),
          stop.kind() == RouteStop.Kind.LASTING ? "lasting" : RETRIED,
          batchIn(table, job),
          reason.substring(0, Math.min(MAX_REASON, reason.length())));
    }

    private void with(String route, Consumer<Table> work) {
      // The names of scouts and of refused topics have characters that no table's has.
      if (!route.contains("{")) {
        try (OpenCatalog open = Catalogs.open(connections.catalog())) {
          Catalogs.find(open.catalog(), route).ifPresent(work);
        }
      }
    }
  }
}
