package io.tidewater.sinks.internal.history;

import static io.tidewater.sinks.internal.settings.HistorySettings.VALID_FROM;
import static io.tidewater.sinks.internal.settings.HistorySettings.VALID_TO;

import io.tidewater.sinks.internal.erasure.BannedSubjects;
import io.tidewater.sinks.internal.erasure.ErasedChanges;
import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.files.RecordFiles;
import io.tidewater.sinks.internal.files.RowGroups;
import io.tidewater.sinks.internal.index.EarliestTimes;
import io.tidewater.sinks.internal.index.RecordEncoder;
import io.tidewater.sinks.internal.settings.HistorySettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.function.Predicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * What one snapshot of a history needs in order to match one of its changes. Only keys with new
 * changes are recomputed, each from its earliest new change on.
 */
final class HistoryRevision implements AutoCloseable {
  private static final long ALWAYS = Long.MIN_VALUE;

  /** The changes that are timed by when they were seen, and so may be overtaken. */
  private static final Set<String> SIGHTINGS =
      Set.of(HistorySettings.SNAPSHOT, HistorySettings.TOMBSTONE);

  private final Table history;
  private final Table changes;
  private final HistoryColumns columns;
  private final RecordEncoder keys;
  private final RecordEncoder leadingKeys;
  private final EarliestTimes touched;
  private final RowGroups groups;
  private final KeptValues kept;
  private final List<String> storedFiles = new ArrayList<>();
  private final int validFrom;
  private boolean isWhole;

  /** Neither table may move. */
  HistoryRevision(Table history, Table changes, HistoryColumns columns, Path scratch) {
    this.history = history;
    this.changes = changes;
    this.columns = columns;
    this.keys = new RecordEncoder(columns.rows(), columns.key());
    this.leadingKeys = new RecordEncoder(columns.keyAnd(columns.rows()), columns.key());
    this.validFrom = columns.position(VALID_FROM);
    this.groups = new RowGroups(columns.rows(), scratch);
    this.kept = new KeptValues(columns, changes.name(), scratch);
    this.touched = new EarliestTimes(scratch);
  }

  /**
   * Writes the new rows, and returns the positions of those to remove, by their file.
   *
   * @param added the files with the new changes; null to work out every key from its start
   * @param bans the subjects whose changes count as deletes, even before an erasure makes them so
   */
  Map<String, RoaringBitmap> make(
      @Nullable List<DataFile> added,
      BannedSubjects bans,
      OpenedRows opened,
      Consumer<Record> write) {
    isWhole = added == null;
    if (added != null) {
      added.forEach(this::touch);
      reachBackFromSightings();
    }
    Map<String, RoaringBitmap> marks = new HashMap<>();
    long earliest = isWhole ? ALWAYS : touched.ofAll();
    if (earliest != EarliestTimes.NEVER) {
      addChanges(earliest, bans);
      Set<Integer> keptColumns = kept.drain(this::addChange);
      addStoredRows(earliest);
      groups.drain(
          new IntervalBuilder(
              columns,
              keptColumns,
              opened,
              write,
              place ->
                  marks
                      .computeIfAbsent(
                          storedFiles.get((int) (place >>> Integer.SIZE)),
                          unused -> new RoaringBitmap())
                      .add((int) place)));
    }
    return marks;
  }

  @Override
  public void close() {
    try (groups;
        kept) {
      touched.close();
    }
  }

  private void touch(DataFile file) {
    int time = columns.key().size();
    RecordFiles.forEach(
        changes,
        file,
        columns.keyAnd(columns.ofChanges(), VALID_FROM, HistorySettings.CHANGE),
        position -> true,
        (row, position) ->
            touched.add(
                leadingKeys.encode(row),
                // Whether a change yields depends on all before it.
                columns.needsWholeKeys() || SIGHTINGS.contains(String.valueOf(row.get(time + 1)))
                    ? ALWAYS
                    : micros(row.get(time))));
  }

  /**
   * A snapshot row or a tombstone that follows a new change is judged again, and that takes all
   * before it.
   */
  private void reachBackFromSightings() {
    if (columns.needsWholeKeys() || touched.ofAll() == EarliestTimes.NEVER) {
      return;
    }
    Schema form = columns.ofChanges();
    int time = columns.key().size();
    Expression sightings =
        Expressions.and(
            Expressions.in(nameIn(changes, form, HistorySettings.CHANGE), SIGHTINGS),
            reaching(touched.ofAll(), changes, form, VALID_FROM));
    for (FileScanTask task : files(changes, sightings)) {
      RecordFiles.forEach(
          changes,
          task.file(),
          columns.keyAnd(form, VALID_FROM, HistorySettings.CHANGE),
          position -> true,
          (row, position) -> {
            if (SIGHTINGS.contains(String.valueOf(row.get(time + 1)))) {
              byte[] key = leadingKeys.encode(row);
              if (micros(row.get(time)) >= touched.of(key)) {
                touched.add(key, ALWAYS);
              }
            }
          });
    }
  }

  private void addChanges(long earliest, BannedSubjects bans) {
    Predicate<Record> isErased = bans.inRecords(columns.rows());
    Predicate<Record> scrub = bans.scrubbingRecords(columns.rows());
    int kind = columns.rows().columns().size();
    for (FileScanTask task :
        files(changes, reaching(earliest, changes, columns.ofChanges(), VALID_FROM))) {
      read(
          changes,
          task,
          columns.ofChanges(),
          VALID_FROM,
          (row, position) -> {
            Object change =
                isErased.test(row) ? ErasedChanges.kindAfter(row.get(kind)) : row.get(kind);
            var unused = scrub.test(row);
            var member = new RowGroups.Member(kindOf(change), 0, row);
            if (columns.mayKeepValues() && member.kind() < IntervalBuilder.DELETE) {
              kept.add(member);
            } else {
              addChange(member);
            }
          });
    }
  }

  private void addChange(RowGroups.Member change) {
    groups.add(keys.encode(change.row()), micros(change.row().get(validFrom)), change);
  }

  private void addStoredRows(long earliest) {
    for (FileScanTask task :
        files(history, reaching(earliest, history, columns.rows(), VALID_TO))) {
      long file = storedFiles.size();
      storedFiles.add(task.file().location());
      read(
          history,
          task,
          columns.rows(),
          VALID_TO,
          (row, position) -> {
            byte[] key = keys.encode(row);
            long start = micros(row.get(validFrom));
            int kind = start < from(key) ? IntervalBuilder.EARLIER : IntervalBuilder.STORED;
            groups.add(
                key, start, new RowGroups.Member(kind, file << Integer.SIZE | position, row));
          });
    }
  }

  /** Passes on the live rows whose time is null, or not before their key's first new change. */
  private void read(
      Table table, FileScanTask task, Schema form, String time, ObjIntConsumer<Record> rows) {
    DataFile file = task.file();
    PositionDeleteIndex deleted = LiveFiles.readDeleted(table, file, task.deletes());
    if (isWhole) {
      RecordFiles.forEach(table, file, form, position -> !deleted.isDeleted(position), rows);
      return;
    }
    RoaringBitmap wanted = new RoaringBitmap();
    RecordFiles.forEach(
        table,
        file,
        columns.keyAnd(form, time),
        position -> !deleted.isDeleted(position),
        (row, position) -> {
          long from = touched.of(leadingKeys.encode(row));
          if (from != EarliestTimes.NEVER && micros(row.get(columns.key().size())) >= from) {
            wanted.add(position);
          }
        });
    if (!wanted.isEmpty()) {
      RecordFiles.forEach(table, file, form, wanted::contains, rows);
    }
  }

  private long from(byte[] key) {
    return isWhole ? ALWAYS : touched.of(key);
  }

  private static String nameIn(Table table, Schema form, String column) {
    return table.schema().findColumnName(HistoryColumns.column(form, column).fieldId());
  }

  private static Expression reaching(long time, Table table, Schema form, String column) {
    String name = nameIn(table, form, column);
    return time == ALWAYS
        ? Expressions.alwaysTrue()
        : Expressions.or(Expressions.isNull(name), Expressions.greaterThanOrEqual(name, time));
  }

  private static List<FileScanTask> files(Table table, Expression filter) {
    List<FileScanTask> files = new ArrayList<>();
    try (CloseableIterable<FileScanTask> tasks = table.newScan().filter(filter).planFiles()) {
      tasks.forEach(files::add);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return files;
  }

  private static int kindOf(@Nullable Object change) {
    if (HistorySettings.DELETE.equals(change)) {
      return IntervalBuilder.DELETE;
    } else if (HistorySettings.TOMBSTONE.equals(change)) {
      return IntervalBuilder.TOMBSTONE;
    }
    return HistorySettings.SNAPSHOT.equals(change)
        ? IntervalBuilder.SNAPSHOT
        : IntervalBuilder.VALUES;
  }

  private static long micros(@Nullable Object time) {
    return time == null
        ? Long.MAX_VALUE
        : DateTimeUtil.microsFromTimestamptz((OffsetDateTime) time);
  }
}
