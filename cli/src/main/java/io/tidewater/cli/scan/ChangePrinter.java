package io.tidewater.cli.scan;

import com.fasterxml.jackson.core.JsonGenerator;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.sinks.TableChanges;
import io.tidewater.sinks.model.VersionsColumn;
import io.tidewater.sinks.model.ViewDefinition;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Prints the changes between two snapshots, one JSON object to a line. For one use. */
public final class ChangePrinter {
  private final TableChanges changes;
  private final ChangeLine line;
  private final Map<String, Long> counts = new HashMap<>();

  /** The scratch directory takes what does not fit in memory. */
  public ChangePrinter(Table table, List<String> key, Path scratch) {
    this.changes = new TableChanges(table, key, scratch);
    this.line =
        new ChangeLine(
            ViewDefinition.shown(VersionsColumn.without(table.schema())).asStruct(), key);
  }

  /** Returns a line that sums them up, and names the snapshot to go on from. */
  public String print(Snapshot from, @Nullable Snapshot to, Terminal terminal) throws IOException {
    try (JsonGenerator json = terminal.json()) {
      changes.between(
          from,
          to,
          change -> {
            try {
              write(change, json);
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          });
    }
    return String.format(
        Locale.ROOT,
        "%,d inserted, %,d updated and %,d deleted, up to %s.",
        counts.getOrDefault("insert", 0L),
        counts.getOrDefault("update", 0L),
        counts.getOrDefault("delete", 0L),
        to == null ? "the empty table" : "snapshot " + to.snapshotId());
  }

  private void write(TableChanges.RowChange change, JsonGenerator json) throws IOException {
    counts.merge(ChangeLine.opOf(change), 1L, Long::sum);
    line.write(change, json);
  }
}
