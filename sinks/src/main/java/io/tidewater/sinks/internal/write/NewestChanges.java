package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.files.OpenFile;
import io.tidewater.sinks.internal.index.KeyEncoder;
import io.tidewater.sinks.internal.index.KeyIndex;
import io.tidewater.sinks.internal.index.KeyOwnership;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.write.TableWriter.Share;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.LongPredicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableMetadata;

/**
 * The newest change of each key of a history. The table's own key ends in the time, so a key's
 * changes never meet in the writer's index, and a rule on sources needs this second one. Its marks
 * are dropped, since no change replaces one of another time.
 */
final class NewestChanges implements AutoCloseable {
  private final KeyIndex index;
  private final KeyOwnership ownership;
  private final KeyEncoder keys;
  private final Share share;

  NewestChanges(SinkTables tables, SinkLayout layout, Path directory, Share share) {
    SinkLayout guarded = layout.guarded();
    List<String> key = guarded.key();
    this.index = new KeyIndex(tables, guarded, directory);
    this.ownership = new KeyOwnership(guarded, guarded.identity(), share.writers());
    this.keys = new KeyEncoder(layout.identity(), key);
    this.share = share;
  }

  KeyIndex index() {
    return index;
  }

  void catchUp(TableMetadata head, LiveFiles files, LongPredicate isPartCommitted) {
    index.moveTo(files, null, isPartCommitted);
    for (DataFile file : files.all()) {
      if (ownership.mayHoldKeysOf(
          share.writer(), file, Objects.requireNonNull(head.spec(file.specId())))) {
        index.readRows(file, (row, key, position) -> ownership.ownerOf(row) == share.writer());
      }
    }
    var unused = index.takeMarks();
  }

  /** Records the change that was just written to the file. */
  void add(BufferedRow change, OpenFile file, long part) {
    byte[] key = keys.encode(change.form.identity(change.row));
    KeyIndex.Place newest = index.liveRow(key);
    // A row that was mended is written again at its version.
    if (newest == null || Arrays.compareUnsigned(newest.version(), change.version) <= 0) {
      index.addRow(key, change.version, file, part);
    }
  }

  @Override
  public void close() {
    index.close();
  }
}
