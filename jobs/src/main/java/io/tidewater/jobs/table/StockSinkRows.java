package io.tidewater.jobs.table;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.progress.TableProgress;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;

/**
 * Rows from Iceberg's own sinks, for Flink and for Kafka Connect, have no Kafka coordinates. So
 * without a key, nothing tells that a record is in the table already.
 */
final class StockSinkRows {
  private static final String JOB_ID = "flink.job-id";
  private static final String OF_CONNECT = "kafka.connect.";

  private StockSinkRows() {}

  /** A sentence, if the pipeline's first run is likely to append them again. */
  static List<String> differences(Pipeline pipeline, Catalog catalog) {
    if (!pipeline.target().rows().key().isEmpty()
        || pipeline.source().start().kind() != Pipeline.Start.Kind.EARLIEST) {
      return List.of();
    }
    return Catalogs.find(catalog, pipeline.target().rowsTable().name())
        .flatMap(StockSinkRows::awaitedHandover)
        .stream()
        .toList();
  }

  private static Optional<String> awaitedHandover(Table table) {
    // Not by ancestry, which some engines cut when they expire snapshots.
    for (Snapshot snapshot : table.snapshots()) {
      Optional<String> sentence =
          snapshot.summary() == null ? Optional.empty() : ofWriter(snapshot.summary().keySet());
      if (sentence.isPresent()) {
        return sentence.filter(
            unused -> TableProgress.of(table, TableProgress.LIVE).topics().isEmpty());
      }
    }
    return Optional.empty();
  }

  private static Optional<String> ofWriter(Set<String> summary) {
    if (summary.contains(JOB_ID)) {
      return Optional.of(
          "Iceberg's Flink sink has written the table, and a start at the earliest offsets would append its rows again; set source.start to what `tidewater offsets` prints, or, for topics that it did not read, to 1970-01-01T00:00:00Z");
    }
    return summary.stream().anyMatch(key -> key.startsWith(OF_CONNECT))
        ? Optional.of(
            "Iceberg's Kafka Connect sink has written the table, and a start at the earliest offsets would append its rows again; stop the connector after a commit and set source.start to the offsets of its consumer group, or, for topics that it did not read, to 1970-01-01T00:00:00Z")
        : Optional.empty();
  }
}
