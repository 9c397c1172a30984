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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * Completes the patches among a history's changes. The table has a row for each instant of a key,
 * so the version before a patch is mostly another row. The patch is stored with that row's values
 * and their versions, by which the history later tells whether a newer value has arrived.
 */
final class HistoryPatches {
  /**
   * Where the completed rows go.
   *
   * @param write writes and empties both buffers
   */
  record Output(PendingMerges merges, ChangeBuffer wholes, long bufferBytes, Runnable write) {}

  private final SinkLayout layout;
  private final PendingMerges waiting;
  private final Output output;
  private final RowForm form;
  private final MergedColumns columns;
  private final VersionedRows rows;
  private final MergeRule rule;
  private final SubjectsInRows subjects;
  private final Table table;
  private final List<PatchSender> rejected = new ArrayList<>();

  /** For one try. The form is that of the table's files, which has the versions. */
  HistoryPatches(
      SinkLayout layout,
      Table table,
      RowForm form,
      BannedSubjects bans,
      PendingMerges waiting,
      Output output) {
    this.layout = layout;
    this.table = table;
    this.waiting = waiting;
    this.output = output;
    this.form = form;
    this.columns = new MergedColumns(form, layout, table);
    this.rows = new VersionedRows(columns, layout.tableName());
    this.rule = new MergeRule(columns);
    this.subjects = new SubjectsInRows(bans, columns, rows);
  }

  /** Whether all changes of a history's key come to one writer, which can then complete them. */
  static boolean areTakenBy(SinkLayout layout) {
    return !layout.guarded().key().equals(layout.key());
  }

  /** Writes or rejects all patches. The other changes must have been written. */
  void complete(WriterAttempt attempt, RowFiles files, long part) {
    PreviousChanges previous = new PreviousChanges(layout, waiting.events());
    for (int number = 0; number < waiting.size(); number++) {
      BufferedRow patch = waiting.events().get(number);
      attempt.prepareFor(patch.form, patch.row, part);
      if (attempt.isNewest(patch.key, patch.version)) {
        previous.add(number);
      } else {
        // A later change has its instant, and may have kept one of its values.
        put(event(number));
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
    rejected.forEach(PatchSender::reject);
    waiting.clear();
  }

  /** The patches after a rejected one go with it, as they may lack a value that it has. */
  private void follow(@Nullable VersionedRow start, List<Integer> patches) {
    VersionedRow before = start;
    for (int number : patches) {
      VersionedRow patch = event(number);
      before =
          before != null && waiting.isCompletedBy(number, patch, before, columns, rows)
              ? rule.merge(before, patch)
              : null;
      if (before != null) {
        put(before);
      } else if (subjects.areNamedBy(patch)) {
        put(patch);
      } else {
        rejected.add(Objects.requireNonNull(waiting.sender(number)));
      }
    }
  }

  private VersionedRow event(int number) {
    BufferedRow patch = waiting.events().get(number);
    return rows.ofEvent(
        patch.form.convert(patch.row, form),
        patch.version,
        rows.carriedBy(patch.form, waiting.shape(number).lacking));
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
