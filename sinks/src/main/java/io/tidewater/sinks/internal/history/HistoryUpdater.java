package io.tidewater.sinks.internal.history;

import io.tidewater.sinks.internal.ConflictException;
import io.tidewater.sinks.internal.commit.CommitDraft;
import io.tidewater.sinks.internal.commit.DeleteWriter;
import io.tidewater.sinks.internal.commit.GatedCommit;
import io.tidewater.sinks.internal.commit.MaintenanceTurns;
import io.tidewater.sinks.internal.commit.PublishRule;
import io.tidewater.sinks.internal.commit.RowChanges;
import io.tidewater.sinks.internal.erasure.BannedSubjects;
import io.tidewater.sinks.internal.files.ColumnReader;
import io.tidewater.sinks.internal.files.FileJson;
import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.lineage.SnapshotMark;
import io.tidewater.sinks.internal.rows.RowForms;
import io.tidewater.sinks.internal.settings.HistorySettings;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.settings.WriterLimits;
import io.tidewater.sinks.internal.state.StoredProgress;
import io.tidewater.sinks.internal.write.TableWriter;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.sinks.retry.Retry;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Brings a history level with its changes. It has no state but the history's own notes, and commits
 * only on the snapshot that it has read, so any number may run at once and die at any moment.
 */
public final class HistoryUpdater {
  private static final int MAX_CONFLICTS = 20;

  private final Table history;
  private final Table changes;
  private final Function<TableIdentifier, Table> catalog;
  private final SinkLayout layout;
  private final HistorySettings settings;
  private final WriterLimits limits;
  private final @Nullable PublishRule gate;
  private final MaintenanceTurns turns;
  private LiveFiles files;

  /** The layout is that of the sink of the changes. */
  public HistoryUpdater(
      Table history,
      SinkTables changes,
      SinkLayout layout,
      HistorySettings settings,
      WriterLimits limits,
      @Nullable PublishRule gate) {
    this.history = history;
    this.changes = changes.main();
    this.catalog = changes.catalog();
    this.layout = layout;
    this.settings = settings;
    this.limits = limits;
    this.gate = gate;
    this.turns = new MaintenanceTurns(history);
    this.files = LiveFiles.none(history);
  }

  /** Returns once the history has all that the changes had at the call. */
  public void catchUp() {
    Retry.onConflict(MAX_CONFLICTS).run(this::tryOnce);
  }

  private void tryOnce() {
    // In this order, the changes cannot be older than those that the history has.
    TableMetadata head = turns.headOnceFree();
    TableMetadata source = SinkTables.refresh(changes);
    StoredProgress stored = StoredProgress.read(history, head);
    HistorySource last = HistorySource.of(stored.of(StoredProgress.HISTORY));
    HistorySource now =
        new HistorySource(
            source.uuid(),
            SnapshotMark.of(source.currentSnapshot()),
            BannedSubjects.generation(head.properties()));
    if (now.equals(last)
        || (source.currentSnapshot() == null && last.source().equals(SnapshotMark.EMPTY))) {
      return;
    }
    StoredProgress leader = StoredProgress.read(changes, source);
    if (!last.tableId().equals(source.uuid()) && !last.tableId().isEmpty()) {
      throw ConflictException.of(
          "Table %s was computed from a table other than %s, or that was dropped and recreated. Continuing would remove its rows. Choose a new name for it, or drop it."
              .formatted(settings.table(), layout.tableName()));
    }
    Table frozen = SinkTables.frozen(changes, source);
    List<DataFile> added = last.addedSince(frozen, now);
    if (added != null
        && added.isEmpty()
        && stored.jobs().entrySet().containsAll(leader.jobs().entrySet())) {
      return;
    }
    HistoryColumns columns = HistoryColumns.align(history, frozen, layout, settings);
    if (!head.metadataFileLocation()
        .equals(SinkTables.operations(history).current().metadataFileLocation())) {
      throw new CommitFailedException("The columns of %s have changed", settings.table());
    }
    StoredProgress next =
        stored
            .following(leader, head.nextSequenceNumber())
            .noting(StoredProgress.HISTORY, now.toNotes());
    CommitDraft draft = new CommitDraft(history, head);
    OpenedRows opened = new OpenedRows(columns.rows());
    commit(
        new GatedCommit(
            draft, revise(draft.table(), frozen, columns, added, opened), opened, stored, next));
  }

  private RowChanges revise(
      Table table,
      Table source,
      HistoryColumns columns,
      @Nullable List<DataFile> added,
      OpenedRows opened) {
    SinkLayout appending =
        SinkLayout.of(table, settings.table(), layout.job(), columns.rows(), List.of(), List.of())
            .toBuilder()
            .secret(layout.secret())
            .build();
    BannedSubjects bans = BannedSubjects.of(table, catalog, layout.secret());
    Function<Record, RowData> toRow = ColumnReader.rowsOf(columns.rows());
    try (HistoryRevision revision =
            new HistoryRevision(table, source, columns, limits.indexPath());
        TableWriter writer =
            TableWriter.open(
                new SinkTables(table, null, catalog),
                appending,
                limits,
                new TableWriter.Share(0, 1))) {
      Map<String, RoaringBitmap> marks =
          revision.make(
              added,
              bans,
              opened,
              row -> writer.upsert(toRow.apply(row), RowForms.DECLARED_SCHEMA));
      List<DataFile> written =
          writer.cut(Advance.NONE).dataFiles().stream()
              .map(json -> FileJson.read(json, table))
              .toList();
      files = files.at(table.currentSnapshot());
      return RowChanges.merging(written, marks, files, DeleteWriter.forTable(table));
    }
  }

  private void commit(GatedCommit commit) {
    long sequence = commit.next().sequence();
    try {
      commit.publish(gate);
    } catch (CommitFailedException conflict) {
      SnapshotMark tried = SnapshotMark.of(commit.draft().current().currentSnapshot());
      TableMetadata head = SinkTables.refresh(history);
      // A client that retried may report a commit as failed that landed.
      if (tried.sequence() != sequence
          || (head.snapshot(tried.id()) == null && tried.isRolledBackIn(history, head))) {
        Set<String> unused = commit.scratch();
        commit.changes().added().forEach(file -> unused.add(file.location()));
        CatalogUtil.deleteFiles(history.io(), unused, "uncommitted");
      }
      throw conflict;
    }
  }
}
