package io.tidewater.sinks.internal.commit;

import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.index.KeyEncoder;
import io.tidewater.sinks.internal.index.KeyIndex;
import io.tidewater.sinks.internal.index.SourceCheck;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.settings.VersionRule.Effect;
import io.tidewater.sinks.internal.state.Truncation;
import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;

/** Holds a batch to the rule on sources, against what others committed unseen by its writers. */
final class UnseenSources implements AutoCloseable {
  private final BatchFiles own;
  private final KeyIndex index;
  private final KeyEncoder versions;
  private final SourceCheck check;

  /** For a layout that has a rule. */
  UnseenSources(BatchFiles own, SinkTables tables, SinkLayout layout, Path directory) {
    SinkLayout guarded = layout.guarded();
    this.own = own;
    this.index = new KeyIndex(tables, guarded, directory);
    this.versions = new KeyEncoder(guarded.identity(), guarded.orderBy());
    this.check = new SourceCheck(layout, SourceCheck.Stage.COMMITTER);
  }

  void admit(
      LiveFiles rows,
      @Nullable LiveFiles tombstones,
      List<DataFile> unseenRows,
      List<DataFile> unseenTombstones) {
    index.moveTo(rows, tombstones, part -> false);
    own.rows().forEach(file -> index.readRows(file, (row, key, position) -> true));
    own.tombstones().forEach(file -> index.readTombstones(file, (row, key, position) -> true));
    // Deletes go first, as one may be the first half of a move.
    unseenTombstones.forEach(file -> index.readTombstones(file, admitted(Effect.DELETE)));
    unseenRows.forEach(file -> index.readRows(file, admitted(Effect.ROW)));
  }

  @Override
  public void close() {
    index.close();
  }

  private KeyIndex.Wanted admitted(Effect effect) {
    return (row, key, position) -> {
      boolean isInBatch = index.knows(key);
      if (isInBatch) {
        check.admit(
            key,
            List.of(new SourceCheck.Arrival(effect, versions.encode(row))),
            index,
            Truncation.NONE);
      }
      return isInBatch;
    };
  }
}
