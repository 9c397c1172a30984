package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.files.OpenFile;
import io.tidewater.sinks.internal.index.KeyIndex;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.settings.WriterLimits;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Writes a keyed writer's tombstones, unless a newer one is known or it would hold a subject. */
final class DeletedKeys {
  private final SinkTables tables;
  private final SinkLayout layout;
  private final WriterLimits limits;
  private final BannedVersions banned;
  private @Nullable TombstoneFiles files;

  DeletedKeys(SinkTables tables, SinkLayout layout, WriterLimits limits, BannedVersions banned) {
    this.tables = tables;
    this.layout = layout;
    this.limits = limits;
    this.banned = banned;
  }

  void delete(BufferedRow change, WriterAttempt attempt, long part) {
    write(change, attempt, part, false);
  }

  /** An erased subject's version deletes its key, so that no older one stays or lands. */
  void erase(BufferedRow version, WriterAttempt attempt, long part) {
    if (tables.tombstones() != null) {
      write(version, attempt, part, true);
    }
  }

  /** Closes and returns the files of the part. */
  List<String> finish() {
    List<String> written = files == null ? List.of() : files.finish();
    files = null;
    return written;
  }

  void abandon() {
    if (files != null) {
      files.abandon();
    }
  }

  long heldBytes() {
    return files == null ? 0 : files.heldBytes();
  }

  private void write(BufferedRow change, WriterAttempt attempt, long part, boolean isErasure) {
    KeyIndex index = attempt.index();
    RowData identity = change.form.identity(change.row);
    if (index.isDeleted(change.key, change.version) || banned.isInIdentity(identity)) {
      return;
    }
    if (files == null) {
      files = new TombstoneFiles(tables, layout, attempt.names(), part, limits);
    }
    OpenFile file = files.write(identity, isErasure);
    index.addTombstone(change.key, change.version, file, part);
    if (attempt.isMerging()) {
      attempt.stored().tombstoneWritten(file, isErasure);
    }
  }
}
