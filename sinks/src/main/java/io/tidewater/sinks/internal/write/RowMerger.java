package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.erasure.BannedSubjects;
import io.tidewater.sinks.internal.files.ColumnReader;
import io.tidewater.sinks.internal.files.FileNames;
import io.tidewater.sinks.internal.files.OpenFile;
import io.tidewater.sinks.internal.index.KeyEncoder;
import io.tidewater.sinks.internal.index.KeyIndex;
import io.tidewater.sinks.internal.index.KeyIndex.Place;
import io.tidewater.sinks.internal.merge.BinaryMerge;
import io.tidewater.sinks.internal.merge.MergedColumns;
import io.tidewater.sinks.internal.merge.VersionedRow;
import io.tidewater.sinks.internal.merge.VersionedRows;
import io.tidewater.sinks.internal.rows.RowForm;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.stored.StoredRows;
import io.tidewater.sinks.internal.write.PendingMerges.Kind;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ObjIntConsumer;
import java.util.stream.Collectors;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.iceberg.Table;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * One try at merging a writer's waiting events into their keys' rows. A row comes from the cache if
 * it can. The others are read file by file, and passed on one by one, since they may be huge.
 */
final class RowMerger {
  private static final int LOOK_UPS_AT_ONCE = 64;

  /** Where the merged rows go. */
  record Target(Table table, RowFiles files, long part, long bufferBytes) {}

  private final SinkLayout layout;
  private final Target target;
  private final WriterAttempt attempt;
  private final KeyIndex index;
  private final StoredRows stored;
  private final PendingMerges pending;
  private final RowForm form;
  private final VersionedRows rows;
  private final EventFold fold;
  private final PartitionedRows output;
  private final @Nullable UsualFold usual;
  private final Map<String, Boolean> mayHoldEdits = new HashMap<>();

  RowMerger(
      SinkLayout layout,
      Target target,
      WriterAttempt attempt,
      PendingMerges pending,
      BannedSubjects bans,
      EventFold.Tombstoner tombstones) {
    this.layout = layout;
    this.target = target;
    this.attempt = attempt;
    this.index = attempt.index();
    this.stored = attempt.stored();
    this.pending = pending;
    this.form = target.files.form();
    MergedColumns columns = new MergedColumns(form, layout, target.table);
    this.rows = new VersionedRows(columns, layout.tableName());
    this.fold = new EventFold(pending, columns, rows, bans, attempt, tombstones);
    this.output =
        new PartitionedRows(target.files.current(), form, target.bufferBytes, this::written);
    BinaryMerge merge = bans.fieldIds().isEmpty() ? BinaryMerge.of(columns) : null;
    this.usual = merge == null ? null : new UsualFold(pending, rows, merge, attempt, output);
    stored.cache().followErasures(bans.generation());
  }

  /** Also takes those whole rows that a patch may need, or that may mend a newer row. */
  void run(ChangeBuffer whole) {
    for (int number = 0; number < whole.size(); number++) {
      BufferedRow row = whole.get(number);
      attempt.prepareFor(row.form, row.row, target.part);
      if (pending.events().find(row.key) != null
          || attempt.mayChangeOlderValues(row.key, row.version)) {
        pending.add(Kind.VALUES, row.form, row.row, List.of());
      }
    }
    drain();
    while (!stored.doubles().isEmpty()) {
      mergeDoublesIn(stored.doubles().keySet().iterator().next());
    }
  }

  private void mergeDoublesIn(String location) {
    RoaringBitmap positions = Objects.requireNonNull(stored.doubles().get(location));
    RoaringBitmap taken = positions.clone();
    new ColumnReader(target.table, form.columns())
        .readAt(
            attempt.fileAt(location),
            taken.stream().boxed().collect(Collectors.toSet()),
            (row, position) -> {
              if (stored.isLive(new Place(VersionedRow.NEVER, location, position))) {
                pending.add(Kind.DOUBLE, form, row, List.of());
                index.mark(location, position);
              }

              if (pending.bytes() >= target.bufferBytes) {
                drain();
              }
            });
    // A drain may have read a cold partition, and found more.
    positions.andNot(taken);
    if (positions.isEmpty()) {
      stored.doubles().remove(location);
    }
    drain();
  }

  private void drain() {
    ChangeBuffer events = pending.events();
    int[] lasts = pending.lastOfEachKey();
    Map<String, Map<Integer, Integer>> uncached = new LinkedHashMap<>();
    for (int from = 0; from < lasts.length; from += LOOK_UPS_AT_ONCE) {
      byte[][] keys = new byte[Math.min(LOOK_UPS_AT_ONCE, lasts.length - from)][];
      for (int i = 0; i < keys.length; i++) {
        int last = lasts[from + i];
        keys[i] = events.key(last);
        attempt.prepareFor(events.form(last), events.row(last), target.part);
      }
      index.expect(keys);
      stored.cache().expect(keys);
      for (int i = 0; i < keys.length; i++) {
        Place place = mergeUnlessUncached(keys[i], lasts[from + i]);
        if (place != null) {
          uncached
              .computeIfAbsent(place.location(), unused -> new HashMap<>())
              .put(place.position(), lasts[from + i]);
        }
      }
    }
    target.files.current().close(uncached.keySet());
    uncached.forEach(this::mergeFromFile);
    output.flush();
    fold.rejectPatches();
    pending.clear();
    if (usual != null) {
      usual.forgetShapes();
    }
  }

  /** Returns the place of the key's row if that must be read first. */
  private @Nullable Place mergeUnlessUncached(byte[] key, int last) {
    Place place = index.lastRow(key);
    if (place == null || !stored.isLive(place)) {
      if (usual == null || !usual.apply(key, last)) {
        merge(key, last, null);
      }
      return null;
    }
    RowData cached = stored.cache().get(key, place, form);
    if (cached == null) {
      return place;
    }
    if (usual == null
        || mayHoldEdits(place.location())
        || !(cached instanceof BinaryRowData row && usual.apply(key, last, row, place.version()))) {
      merge(key, last, versioned(cached, place.version(), place.location()));
    }
    return null;
  }

  /** A partial table's file goes into the cache whole, so that it is read only once. */
  private void mergeFromFile(String location, Map<Integer, Integer> lastByPosition) {
    ColumnReader reader = new ColumnReader(target.table, form.columns());
    KeyEncoder keys = new KeyEncoder(form.columns(), layout.key());
    ObjIntConsumer<RowData> consumer =
        (row, position) -> {
          byte[] key = keys.encode(row);
          if (layout.isPartial()) {
            cacheIfCurrent(key, row, location, position);
          }
          Integer last = lastByPosition.get(position);
          if (last != null) {
            merge(key, last, versioned(row, form.version(row), location));
          }
        };
    if (layout.isPartial() && !stored.cache().hasLoaded(location)) {
      reader.read(attempt.fileAt(location), PositionDeleteIndex.empty(), consumer);
      stored.cache().loaded(location);
    } else {
      reader.readAt(attempt.fileAt(location), lastByPosition.keySet(), consumer);
    }
  }

  /** A row that an erasure has yet to remove or rewrite stays out. */
  private void cacheIfCurrent(byte[] key, RowData row, String location, int position) {
    Place place = index.lastRow(key);
    if (place != null
        && place.position() == position
        && place.location().equals(location)
        && row.equals(target.files.screened(row))) {
      stored.cache().put(key, location, position, form, form.binary(row));
    }
  }

  private VersionedRow versioned(RowData row, byte[] version, String location) {
    return rows.ofStored(row, version, mayHoldEdits(location));
  }

  private boolean mayHoldEdits(String location) {
    return mayHoldEdits.computeIfAbsent(location, FileNames::mayHoldEdits);
  }

  private void merge(byte[] key, int last, @Nullable VersionedRow before) {
    VersionedRow merged = fold.apply(key, last, before);
    RowData row = merged == null ? null : target.files.screened(rows.toStored(merged));
    if (merged != null && row != null) {
      output.add(key, merged.version(), row);
    }
  }

  private void written(OpenFile file, byte[] key, byte[] version, BinaryRowData row) {
    attempt.addRow(new BufferedRow(key, version, row, form), file, target.part);
    stored.rowWritten(file, !row.isNullAt(form.arity() - 1));
    if (layout.isPartial()) {
      stored.cache().put(key, file.location(), file.lastPosition(), form, row);
    }
  }
}
