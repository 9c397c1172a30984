package io.tidewater.cli.status;

import io.tidewater.jobs.Counts;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import java.util.Locale;
import java.util.Optional;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * A table's current snapshot, and the live job's progress in it.
 *
 * @param metadataLocation null if the table does not exist yet
 */
public record Status(
    String table,
    @Nullable String metadataLocation,
    @Nullable Snapshot snapshot,
    Progress progress) {

  /** Reads the status from the pipeline's table, if it has one yet. */
  public static Status of(Pipeline pipeline, Optional<Table> found) {
    String name = pipeline.table().name();
    return found
        .map(
            table ->
                new Status(
                    name,
                    ((HasTableOperations) table).operations().current().metadataFileLocation(),
                    table.currentSnapshot(),
                    TableProgress.of(table, TableProgress.LIVE)))
        .orElseGet(() -> new Status(name, null, null, Progress.NONE));
  }

  /** One line, for the end of a run. */
  public String summary() {
    return String.format(
        Locale.ROOT,
        "Table %s has taken %,d records in all: %,d accepted, %,d dead. Watermark: %s.",
        table,
        count(Counts.READ),
        count(Counts.ACCEPTED),
        count(Counts.DEAD),
        progress.watermark() == null ? "none yet" : progress.watermark());
  }

  long count(String name) {
    return progress.counts().getOrDefault(name, 0L);
  }
}
