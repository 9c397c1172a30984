package io.tidewater.sinks;

import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.files.RecordFiles;
import io.tidewater.sinks.internal.files.RowGroups;
import io.tidewater.sinks.internal.index.KeyEncoder;
import io.tidewater.sinks.internal.index.RecordEncoder;
import io.tidewater.sinks.internal.schema.SameValues;
import io.tidewater.sinks.model.VersionsColumn;
import io.tidewater.sinks.model.ViewDefinition;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.DeleteFileSet;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The net difference between two snapshots of a table. It reads only the data files that one of
 * them lacks, or in which they have deleted different rows. A row that has only moved is no change.
 */
public final class TableChanges {
  private static final int BEFORE = 0;
  private static final int AFTER = 1;

  /**
   * An insert, an update or a delete, in the columns of the table's current schema but for {@code
   * _versions}. An update may leave the row's version as it was.
   *
   * @param before null for an insert
   * @param after null for a delete
   */
  public record RowChange(@Nullable Record before, @Nullable Record after) {}

  private final Table table;
  private final Schema columns;
  private final boolean isKeyed;
  private final RecordEncoder keys;
  private final Path scratch;

  /**
   * Reads nothing yet.
   *
   * @param key top-level columns, by their current names; with none, there are no updates
   * @param scratch a directory on local disk, for what does not fit in memory
   */
  public TableChanges(Table table, List<String> key, Path scratch) {
    this.table = table;
    this.columns = ViewDefinition.shown(VersionsColumn.without(table.schema()));
    this.isKeyed = !key.isEmpty();
    this.keys =
        new RecordEncoder(
            columns,
            isKeyed
                ? key
                : columns.columns().stream()
                    .filter(column -> KeyEncoder.takes(column.type()))
                    .map(NestedField::name)
                    .toList());
    this.scratch = scratch;
  }

  /**
   * Passes on what turns the first snapshot into the second, in the order of the keys. A null
   * stands for the empty table.
   *
   * @throws TableConflictException if one of them has equality deletes
   */
  public void between(@Nullable Snapshot from, @Nullable Snapshot to, Consumer<RowChange> changes) {
    LiveFiles before = LiveFiles.none(table).at(from);
    LiveFiles after = before.at(to);
    try (RowGroups rows = new RowGroups(columns, scratch)) {
      addRowsOnlyIn(before, after, BEFORE, rows);
      addRowsOnlyIn(after, before, AFTER, rows);
      rows.drain(new Pairing(changes));
    }
  }

  private void addRowsOnlyIn(LiveFiles own, LiveFiles other, int side, RowGroups rows) {
    for (DataFile file : own.all()) {
      boolean isShared = other.find(file.location()) != null;
      if (isShared
          && DeleteFileSet.of(own.deletesOf(file))
              .equals(DeleteFileSet.of(other.deletesOf(file)))) {
        continue;
      }
      RoaringBitmap wanted = new RoaringBitmap();
      if (isShared) {
        other.readDeleted(file).forEach(position -> wanted.add(Math.toIntExact(position)));
      } else {
        wanted.add(0, file.recordCount());
      }
      own.readDeleted(file).forEach(position -> wanted.remove(Math.toIntExact(position)));
      if (!wanted.isEmpty()) {
        RecordFiles.forEach(
            table,
            file,
            columns,
            wanted::contains,
            (row, position) -> rows.add(keys.encode(row), 0, new RowGroups.Member(side, 0, row)));
      }
    }
  }

  /** Cancels a key's equal rows against each other, and reports the rest. */
  private final class Pairing implements RowGroups.Visitor {
    private final Consumer<RowChange> changes;
    private final Deque<Record> gone = new ArrayDeque<>();
    private final Deque<Record> added = new ArrayDeque<>();

    Pairing(Consumer<RowChange> changes) {
      this.changes = changes;
    }

    @Override
    public void visit(RowGroups.Member member) {
      if (member.kind() == BEFORE) {
        gone.add(member.row());
        return;
      }
      for (Iterator<Record> earlier = gone.iterator(); earlier.hasNext(); ) {
        if (SameValues.test(earlier.next(), member.row())) {
          earlier.remove();
          return;
        }
      }
      added.add(member.row());
    }

    @Override
    public void endOfKey() {
      while (!gone.isEmpty() || !added.isEmpty()) {
        Record before = gone.poll();
        changes.accept(new RowChange(before, isKeyed || before == null ? added.poll() : null));
      }
    }
  }
}
