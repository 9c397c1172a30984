package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.Layout;
import io.tidewater.sinks.internal.Limits;
import io.tidewater.sinks.internal.Part;
import io.tidewater.sinks.internal.Tables;
import io.tidewater.sinks.internal.files.PartFiles;
import io.tidewater.sinks.internal.index.KeyIndex;
import io.tidewater.sinks.internal.write.ChangeBuffer.Waiting;
import io.tidewater.sinks.progress.Advance;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes the rows and deletes that are newer than what the table has, and marks what they replace.
 */
final class KeyedWriter implements TableWriter {
  private static final Logger LOG = LoggerFactory.getLogger(KeyedWriter.class);

  private final Tables tables;
  private final Layout layout;
  private final Limits limits;
  private final Share share;
  private final ChangeBuffer upserts;
  private final ChangeBuffer deletes;
  private WriterAttempt attempt;
  private long part = 1;
  private @Nullable PartFiles rowFiles;
  private @Nullable TombstoneFiles tombstoneFiles;

  KeyedWriter(Tables tables, Layout layout, Limits limits, Share share) {
    this.tables = tables;
    this.layout = layout;
    this.limits = limits;
    this.share = share;
    this.upserts = new ChangeBuffer(layout);
    this.deletes = new ChangeBuffer(layout);
    this.attempt = WriterAttempt.start(tables, layout, limits, share, Heads.refresh(tables));
  }

  @Override
  public void upsert(RowData row) {
    upserts.add(row);
    flushIfFull();
  }

  @Override
  public void delete(RowData row) {
    if (tables.tombstones() == null) {
      throw new IllegalArgumentException(
          "The sink for " + layout.tableName() + " was built without deletes, but got one");
    }
    deletes.add(row);
    flushIfFull();
  }

  @Override
  public Part cut(Advance advance) {
    flush();
    if (rowFiles == null) {
      tables.keepFresh();
    }
    Map<String, RoaringBitmap> marks = attempt.index().takeMarks();
    Part done =
        new Part(
            attempt.names().attempt(),
            part++,
            rowFiles == null && marks.isEmpty() ? null : attempt.bases(),
            rowFiles == null ? List.of() : rowFiles.finish(),
            tombstoneFiles == null ? List.of() : tombstoneFiles.finish(),
            marks,
            advance);
    rowFiles = null;
    tombstoneFiles = null;
    return done;
  }

  @Override
  public long indexBytes() {
    return attempt.index().bytesOnDisk();
  }

  @Override
  public void close() {
    if (rowFiles != null) {
      rowFiles.abandon();
    }
    if (tombstoneFiles != null) {
      tombstoneFiles.abandon();
    }
    attempt.index().close();
  }

  private void flushIfFull() {
    if (upserts.bytes() + deletes.bytes() >= limits.bufferBytes()) {
      flush();
    }
  }

  private void flush() {
    if (upserts.rows().isEmpty() && deletes.rows().isEmpty()) {
      return;
    }
    if (rowFiles == null) {
      catchUp();
      rowFiles = new PartFiles(tables.main(), layout.rows(), attempt.names(), part, limits);
    }
    // Deletes go first, so that the rows which they beat are never written.
    flushDeletes();
    flushUpserts(rowFiles);
  }

  private void flushDeletes() {
    KeyIndex index = attempt.index();
    for (Waiting delete : deletes.rows()) {
      attempt.prepareFor(delete.row, part);
      if (!index.isDeleted(delete.key, delete.version)) {
        if (tombstoneFiles == null) {
          tombstoneFiles = new TombstoneFiles(tables, layout, attempt.names(), part, limits);
        }
        index.addTombstone(delete.key, delete.version, tombstoneFiles.write(delete.row), part);
      }
    }
    deletes.clear();
  }

  private void flushUpserts(PartFiles files) {
    KeyIndex index = attempt.index();
    ByPartition<Waiting> byPartition = new ByPartition<>();
    for (Waiting upsert : upserts.rows()) {
      attempt.prepareFor(upsert.row, part);
      byPartition.add(files.partitionOf(upsert.row), upsert);
    }
    byPartition.drain(
        (partition, upsert) -> {
          if (index.isNewest(upsert.key, upsert.version)) {
            index.addRow(upsert.key, upsert.version, files.write(partition, upsert.row), part);
          }
        });
    upserts.clear();
  }

  private void catchUp() {
    Heads heads;
    try {
      heads = Heads.refresh(tables);
    } catch (RuntimeException e) {
      // An older base is safe, because the committer settles against all that is newer.
      LOG.warn("Could not refresh {}; keeping the last base", layout.tableName(), e);
      return;
    }
    if (attempt.bases().rows().isRolledBackIn(heads.main())) {
      LOG.warn("{} was rolled back; building the key index again", layout.tableName());
      attempt.index().close();
      attempt = WriterAttempt.start(tables, layout, limits, share, heads);
    } else {
      attempt.catchUp(heads, part);
    }
  }
}
