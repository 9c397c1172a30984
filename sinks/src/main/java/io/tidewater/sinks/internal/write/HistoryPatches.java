package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.erasure.BannedSubjects;
import io.tidewater.sinks.internal.files.ColumnReader;
import io.tidewater.sinks.internal.index.KeyIndex;
import io.tidewater.sinks.internal.merge.MergeRule;
import io.tidewater.sinks.internal.merge.MergedColumns;
import io.tidewater.sinks.internal.merge.SubjectsInRows;
import io.tidewater.sinks.internal.merge.VersionedRow;
import io.tidewater.sinks.internal.merge.VersionedRows;
import io.tidewater.sinks.internal.rows.RowForm;
import io.tidewater.sinks.internal.settings.SinkLayout;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * Completes the patches among a history's changes. The table has a row for each instant of a key,
 * so the version before a patch is mostly another row. The patch is stored with that row's values
 * and their versions, so that a newer value which arrives later can replace them.
 */
final class HistoryPatches {
  /**
   * Where the completed rows go.
   *
   * @param write writes and empties both buffers
   */
  record Output(PendingMerges merges, ChangeBuffer wholes, long bufferBytes, Runnable write) {}

  /** Below the version of any change. */
  private static final byte[] LONG_AGO = {0};

  private final SinkLayout layout;
  private final PendingMerges waiting;
  private final Output output;
  private final RowForm form;
  private final MergedColumns columns;
  private final VersionedRows rows;
  private final MergeRule rule;
  private final SubjectsInRows subjects;
  private final Table table;
  private final EarlierChanges earlier;
  private final CarriedValues carried;
  private final List<Integer> accepted = new ArrayList<>();
  private final List<PatchSender> rejected = new ArrayList<>();

  /** For one try. The form is that of the table's files, which has the versions. */
  HistoryPatches(
      SinkLayout layout,
      Table table,
      RowForm form,
      BannedSubjects bans,
      PendingMerges waiting,
      EarlierChanges earlier,
      Output output) {
    this.layout = layout;
    this.table = table;
    this.waiting = waiting;
    this.output = output;
    this.form = form;
    this.columns = new MergedColumns(form, layout, table);
    this.rows = new VersionedRows(columns, layout.tableName());
    this.rule = new MergeRule(columns);
    this.earlier = earlier;
    this.carried = new CarriedValues(rule);
    this.subjects = new SubjectsInRows(bans, columns, rows);
  }

  /** Whether all changes of a history's key come to one writer, which can then complete them. */
  static boolean areTakenBy(SinkLayout layout) {
    return !layout.guarded().key().equals(layout.key());
  }

  /** Writes or rejects all patches. The other changes must have been written. */
  void complete(WriterAttempt attempt, RowFiles files, long part) {
    for (int number = 0; number < earlier.wholes().size(); number++) {
      BufferedRow whole = earlier.wholes().get(number);
      carry(whole, versioned(whole, Set.of()));
    }
    PreviousChanges previous = new PreviousChanges(layout, waiting.events());
    for (int number = 0; number < waiting.size(); number++) {
      BufferedRow patch = waiting.events().get(number);
      attempt.prepareFor(patch.form, patch.row, part);
      if (attempt.isNewest(patch.key, patch.version)) {
        previous.add(number);
      } else {
        // A later change has its instant, and may have kept one of its values.
        put(event(number));
        carry(patch, event(number));
      }
    }
    output.write.run();

    Map<String, Map<Integer, List<Integer>>> byFile = new LinkedHashMap<>();
    for (PreviousChanges.Chain chain : previous.find(attempt, table, files.current())) {
      KeyIndex.Place start = chain.start();
      if (start == null) {
        follow(null, chain.patches());
      } else {
        byFile
            .computeIfAbsent(start.location(), unused -> new HashMap<>())
            .put(start.position(), chain.patches());
      }
    }
    files.current().close(byFile.keySet());
    ColumnReader reader = new ColumnReader(table, form.columns());
    byFile.forEach(
        (location, chains) ->
            reader.readAt(
                attempt.fileAt(location),
                chains.keySet(),
                (row, position) ->
                    follow(
                        rows.ofStored(row, form.version(row), false),
                        Objects.requireNonNull(chains.get(position)))));
    output.write.run();
    if (earlier.hasLate()) {
      accepted.forEach(number -> carry(waiting.events().get(number), event(number)));
      mendStoredPatches(attempt, files, part);
    }
    rejected.forEach(PatchSender::reject);
    waiting.clear();
  }

  /** The late change may be replaced at its instant, now or later, and only these rows remain. */
  private void mendStoredPatches(WriterAttempt attempt, RowFiles files, long part) {
    files.current().finish();
    ColumnReader reader = new ColumnReader(table, form.columns());
    earlier
        .storedPatches(table, attempt.filesWithOwnKeys())
        .forEach(
            (location, positions) ->
                reader.readAt(
                    attempt.fileAt(location),
                    positions,
                    (row, position) -> {
                      attempt.prepareFor(form, row, part);
                      KeyIndex.Place place = attempt.index().lastRow(form.key(row));
                      if (place != null
                          && place.position() == position
                          && place.location().equals(location)
                          && attempt.stored().isLive(place)) {
                        mend(row);
                      }
                    }));
    output.write.run();
  }

  private void mend(RowData row) {
    VersionedRow stored = rows.ofStored(row, form.version(row), false);
    VersionedRow values = carried.below(earlier.keyOf(form.identity(row)), stored.version());
    VersionedRow mended = values == null ? stored : rule.merge(stored, values);
    if (!mended.equals(stored)) {
      put(mended);
    }
  }

  /** The patches after a rejected one go with it, as they may lack a value that it has. */
  private void follow(@Nullable VersionedRow start, List<Integer> patches) {
    VersionedRow before = start;
    boolean followsRejected = false;
    for (int number : patches) {
      BufferedRow change = waiting.events().get(number);
      VersionedRow patch = event(number);
      VersionedRow unstored = carried.below(keyOf(change), change.version);
      if (unstored != null && !followsRejected && (before != null || columns.isWhole(unstored))) {
        before = rule.merge(before, unstored);
      }
      PatchSender sender = waiting.sender(number);
      if (sender == null) {
        before = rule.merge(before == null ? placeholder(change) : before, patch);
      } else if (before != null && waiting.isCompletedBy(number, patch, before, columns, rows)) {
        before = rule.merge(before, patch);
      } else {
        before = null;
        followsRejected = true;
      }
      if (before != null) {
        put(before);
        accepted.add(number);
      } else if (subjects.areNamedBy(patch)) {
        put(patch);
      } else {
        rejected.add(Objects.requireNonNull(sender));
      }
    }
  }

  /** For a change that needs no earlier one. Its nulls give way to any that arrives later. */
  private VersionedRow placeholder(BufferedRow change) {
    return rows.ofEvent(
        change.form.convert(change.row, form), LONG_AGO, rows.carriedBy(change.form, Set.of()));
  }

  /** An erased subject's change counts as a delete, which has no values. */
  private void carry(BufferedRow change, VersionedRow values) {
    if (!subjects.areNamedBy(values)) {
      carried.add(keyOf(change), values);
    }
  }

  private ByteBuffer keyOf(BufferedRow change) {
    return earlier.keyOf(change.form.identity(change.row));
  }

  private VersionedRow event(int number) {
    return versioned(waiting.events().get(number), waiting.shape(number).lacking);
  }

  private VersionedRow versioned(BufferedRow change, Set<Integer> lacking) {
    return rows.ofEvent(
        change.form.convert(change.row, form),
        change.version,
        rows.carriedBy(change.form, lacking));
  }

  private void put(VersionedRow change) {
    if (subjects.areNamedBy(change)) {
      // It is written as a delete, which needs no earlier value.
      output.wholes.add(form, rows.toStored(change));
    } else {
      output.merges.add(PendingMerges.Kind.WITH_VERSIONS, form, rows.toStored(change), List.of());
    }
    if (output.merges.bytes() + output.wholes.bytes() >= output.bufferBytes) {
      output.write.run();
    }
  }
}
