package io.tidewater.jobs.table;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.sinks.progress.TableProgress;
import java.util.List;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * Rows from Iceberg's own Flink sink have no Kafka coordinates. So without a key, nothing tells
 * that a record is in the table already.
 */
final class StockSinkRows {
  private static final String JOB_ID = "flink.job-id";

  private StockSinkRows() {}

  /** A sentence, if the pipeline's first run is likely to append them again. */
  static List<String> differences(Pipeline pipeline, Catalog catalog) {
    boolean wouldDouble =
        pipeline.rows().key().isEmpty()
            && pipeline.source().start().kind() == Pipeline.Start.Kind.EARLIEST
            && TablePlan.load(TableIdentifier.parse(TableSetup.rowsTable(pipeline)), catalog)
                .filter(StockSinkRows::awaitsHandover)
                .isPresent();
    return wouldDouble
        ? List.of(
            "Iceberg's Flink sink has written the table, and a start at the earliest offsets would append its rows again; set source.start to what `tidewater offsets` prints, or, for topics that it did not read, to 1970-01-01T00:00:00Z")
        : List.of();
  }

  private static boolean awaitsHandover(Table table) {
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(table)) {
      if (snapshot.summary() != null && snapshot.summary().containsKey(JOB_ID)) {
        return TableProgress.of(table, TableProgress.LIVE).topics().isEmpty();
      }
    }
    return false;
  }
}
