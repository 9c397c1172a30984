package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.erasure.BannedSubjects;
import io.tidewater.sinks.internal.files.OpenFile;
import io.tidewater.sinks.internal.files.PartFiles;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.rows.RowForm;
import io.tidewater.sinks.internal.rows.RowForms;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.settings.VersionRule.Effect;
import io.tidewater.sinks.internal.settings.WriterLimits;
import io.tidewater.sinks.internal.state.BatchPart;
import io.tidewater.sinks.internal.state.Truncation;
import io.tidewater.sinks.internal.write.PendingMerges.Kind;
import io.tidewater.sinks.internal.write.TableWriter.Share;
import io.tidewater.sinks.model.VersionsColumn;
import io.tidewater.sinks.progress.Advance;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.PartitionKey;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes the rows and deletes that are newer than what the table has, and marks what they replace.
 */
final class KeyedWriter implements TableWriter {
  private static final Logger LOG = LoggerFactory.getLogger(KeyedWriter.class);

  private static final int LOOK_UPS_AT_ONCE = 64;
  private static final Duration BETWEEN_RESTS = Duration.ofMinutes(1);

  private final SinkTables tables;
  private final SinkLayout layout;
  private final WriterLimits limits;
  private final Share share;
  private final boolean isHistory;
  private final RowForms forms;
  private final List<RowForm> waitingForms = new ArrayList<>();
  private ChangeBuffer upserts = new ChangeBuffer();
  private ChangeBuffer deletes = new ChangeBuffer();
  private PendingMerges merges;
  private final PendingMerges historyPatches;
  private final EarlierChanges earlier;
  private boolean hasPartialRows;
  private final ArrivedVersions arrivals;
  private String truncatedAt = "";
  private WriterAttempt attempt;
  private final BannedVersions banned;
  private BatchPart.@Nullable Bases bases;
  private long part = 1;
  private @Nullable RowFiles rowFiles;
  private final DeletedKeys deleted;
  private long nextRest = System.nanoTime();

  KeyedWriter(SinkTables tables, SinkLayout layout, WriterLimits limits, Share share) {
    this.tables = tables;
    this.layout = layout;
    this.limits = limits;
    this.share = share;
    this.isHistory = HistoryPatches.areTakenBy(layout);
    this.forms = new RowForms(layout);
    this.merges = new PendingMerges(layout);
    this.historyPatches = new PendingMerges(layout);
    this.earlier = new EarlierChanges(layout);
    this.arrivals = new ArrivedVersions(layout);
    this.banned = new BannedVersions(tables, layout);
    this.deleted = new DeletedKeys(tables, layout, limits, banned);
    LatestSnapshots heads = LatestSnapshots.refresh(tables);
    banned.refresh();
    this.attempt = WriterAttempt.start(tables, layout, limits, share, heads);
  }

  @Override
  public void upsert(RowData row, int schema) {
    RowForm form = form(schema);
    if (layout.isPartial()) {
      merges.add(Kind.VALUES, form, row, List.of());
    } else if (!banned.countsAsNeverSent(form, row)) {
      if (isHistory) {
        earlier.keepIfReplaced(upserts, form, row);
      }
      upserts.add(form, row);
    }
    arrivals.add(Effect.ROW, form, row);
    flushIfFull();
  }

  @Override
  public void partial(RowData row, int schema, List<Integer> absent) {
    if (!layout.isPartial() && !layout.isMirror()) {
      throw new IllegalArgumentException(
          "The sink for "
              + layout.tableName()
              + " was built without partial(), but got a partial row");
    }
    RowForm form = form(schema);
    (isHistory ? historyPatches : merges).add(Kind.VALUES, form, row, absent);
    hasPartialRows = true;
    arrivals.add(Effect.ROW, form, row);
    flushIfFull();
  }

  @Override
  public void delete(RowData row, int schema) {
    if (tables.tombstones() == null) {
      throw new IllegalArgumentException(
          "The sink for " + layout.tableName() + " was built without deletes, but got one");
    }
    RowForm form = form(schema);
    deletes.add(form, row);
    arrivals.add(Effect.DELETE, form, row);
    flushIfFull();
  }

  @Override
  public void patch(RowData row, int schema, List<Integer> unchanged, PatchSender sender) {
    (isHistory ? historyPatches : merges).addPatch(form(schema), row, unchanged, sender);
    arrivals.add(Effect.ROW, form(schema), row);
    flushIfFull();
  }

  @Override
  public void truncate(RowData version) {
    truncatedAt = Truncation.later(truncatedAt, Truncation.text(forms.declared().version(version)));
  }

  @Override
  public void flush() {
    if (waitingForms.isEmpty() && (!attempt.isMerging() || attempt.stored().doubles().isEmpty())) {
      return;
    }
    if (rowFiles == null) {
      catchUp();
      bases = attempt.bases();
      banned.refresh();
      rowFiles =
          new RowFiles(
              tables.main(),
              forms,
              banned.screen(),
              columns ->
                  new PartFiles(
                      tables.main(), columns, attempt.names(), part, limits, attempt::closed));
    }
    RowFiles files = rowFiles;
    waitingForms.forEach(files::take);
    waitingForms.clear();
    if (isHistory && (attempt.isMerging() || historyPatches.size() > 0)) {
      earlier.findLate(upserts, historyPatches.events(), attempt.guardedIndex());
    }
    // What was written is in the index, so doing it all again repeats nothing.
    ExpiredFiles.retry()
        .recovering(failure -> attempt.catchUp(LatestSnapshots.refresh(tables), part))
        .run(
            () -> {
              writeWaiting(files);
              completeHistoryPatches(files);
            });
    earlier.clear();
  }

  private void completeHistoryPatches(RowFiles files) {
    if (historyPatches.size() > 0 || earlier.hasLate()) {
      VersionsColumn.addTo(tables.main());
      files.refit();
      var unused = attempt.stored();
      var output =
          new HistoryPatches.Output(
              merges, upserts, limits.bufferBytes(), () -> writeWaiting(files));
      new HistoryPatches(
              layout,
              tables.main(),
              files.form(),
              banned.subjects(),
              historyPatches,
              earlier,
              output)
          .complete(attempt, files, part);
    }
  }

  private void writeWaiting(RowFiles files) {
    arrivals.admit(attempt, part);

    // Deletes go first, so that the rows which they beat are never written.
    flushDeletes();
    if (attempt.isMerging()
        || layout.isPartial()
        || hasPartialRows
        || !merges.rejectIfAllAreFirst(attempt, upserts, part)) {
      VersionsColumn.addTo(tables.main());
      files.refit();
      new RowMerger(
              layout,
              new RowMerger.Target(tables.main(), files, part, limits.bufferBytes()),
              attempt,
              merges,
              banned.subjects(),
              version -> deleted.erase(version, attempt, part))
          .run(upserts);
    }
    flushUpserts(files);
  }

  @Override
  public BatchPart cut(Advance advance) {
    flush();
    if (rowFiles == null) {
      keepFresh();
      // An idle writer gives their spare pages back.
      upserts.clear();
      deletes.clear();
      merges.clear();
      historyPatches.clear();
      earlier.clear();
    }
    Map<String, RoaringBitmap> marks = attempt.takeMarks(part);
    BatchPart done =
        new BatchPart(
            attempt.names().attempt(),
            part++,
            bases == null && !marks.isEmpty() ? attempt.bases() : bases,
            rowFiles == null ? List.of() : rowFiles.finish(),
            deleted.finish(),
            marks,
            truncatedAt,
            banned.generation(),
            advance);
    truncatedAt = "";
    bases = null;
    rowFiles = null;

    return done;
  }

  @Override
  public void rest() {
    if (attempt.isMerging()
        && !attempt.stored().cache().isEmpty()
        && System.nanoTime() - nextRest >= 0) {
      nextRest = System.nanoTime() + BETWEEN_RESTS.toNanos();
      keepFresh();
    }
  }

  @Override
  public long indexBytes() {
    return attempt.indexBytes();
  }

  @Override
  public long heldBytes() {
    return waitingBytes()
        + (rowFiles == null ? 0 : rowFiles.current().heldBytes())
        + deleted.heldBytes();
  }

  @Override
  public void release() {
    merges = new PendingMerges(layout);
    upserts = new ChangeBuffer();
    deletes = new ChangeBuffer();
  }

  @Override
  public void close() {
    if (rowFiles != null) {
      rowFiles.abandon();
    }
    deleted.abandon();
    attempt.close();
  }

  /** No erased value may stay in the cache of a writer that gets no more rows. */
  private void keepFresh() {
    tables.keepFresh();
    if (attempt.isMerging()) {
      attempt
          .stored()
          .cache()
          .followErasures(BannedSubjects.generation(tables.main().properties()));
    }
  }

  private long waitingBytes() {
    return upserts.bytes()
        + deletes.bytes()
        + merges.bytes()
        + historyPatches.bytes()
        + earlier.bytes()
        + arrivals.bytes();
  }

  private void flushIfFull() {
    if (waitingBytes() >= limits.bufferBytes()) {
      flush();
    }
  }

  private RowForm form(int schema) {
    RowForm form = forms.of(schema, tables.main());
    if (!waitingForms.contains(form)) {
      waitingForms.add(form);
    }
    return form;
  }

  private void flushDeletes() {
    for (int number = 0; number < deletes.size(); number++) {
      BufferedRow delete = deletes.get(number);
      attempt.prepareFor(delete.form, delete.row, part);
      if (attempt.mayChangeOlderValues(delete.key, delete.version)) {
        merges.add(Kind.DELETE, delete.form, delete.row, List.of());
      }
      deleted.delete(delete, attempt, part);
    }
    deletes.clear();
  }

  private void flushUpserts(RowFiles files) {
    RowsByPartition byPartition = new RowsByPartition();
    for (int number = 0; number < upserts.size(); number++) {
      RowForm form = upserts.form(number);
      RowData row = upserts.row(number);
      attempt.prepareFor(form, row, part);
      byPartition.add(files.current().partitionOf(form.convert(row, files.form())), number);
    }
    byPartition.drain((partition, numbers) -> writeIfNewest(numbers, partition, files));
    upserts.clear();
  }

  private void writeIfNewest(int[] numbers, PartitionKey partition, RowFiles files) {
    for (int from = 0; from < numbers.length; from += LOOK_UPS_AT_ONCE) {
      BufferedRow[] some = new BufferedRow[Math.min(LOOK_UPS_AT_ONCE, numbers.length - from)];
      byte[][] keys = new byte[some.length][];
      for (int i = 0; i < some.length; i++) {
        some[i] = upserts.get(numbers[from + i]);
        keys[i] = some[i].key;
      }
      attempt.index().expect(keys);
      for (BufferedRow upsert : some) {
        writeIfNewest(upsert, partition, files);
      }
    }
  }

  private void writeIfNewest(BufferedRow upsert, PartitionKey partition, RowFiles files) {
    if (!attempt.isNewest(upsert.key, upsert.version)) {
      return;
    }
    RowData row = files.screened(upsert.form.convert(upsert.row, files.form()));
    if (row != null) {
      OpenFile file = files.current().write(partition, row);
      attempt.addRow(upsert, file, part);
      if (attempt.isMerging()) {
        attempt.stored().rowWritten(file, false);
      }
    } else {
      deleted.erase(upsert, attempt, part);
    }
  }

  private void catchUp() {
    LatestSnapshots heads;
    try {
      heads = LatestSnapshots.refresh(tables);
    } catch (RuntimeException e) {
      // An older base is safe, because the committer settles against all that is newer.
      LOG.warn("Could not refresh {}; keeping the last base", layout.tableName(), e);
      return;
    }
    if (heads.mayHaveUndone(attempt.bases().rows(), tables.main())) {
      LOG.warn("{} may have been rolled back; building the key index again", layout.tableName());
      attempt.close();
      attempt = WriterAttempt.start(tables, layout, limits, share, heads);
    } else {
      attempt.catchUp(heads, part);
    }
  }
}
