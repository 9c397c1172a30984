package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.files.ColumnReader;
import io.tidewater.sinks.internal.index.KeyIndex;
import io.tidewater.sinks.internal.rows.RowForm;
import io.tidewater.sinks.internal.schema.Projection;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Rows that wait for the values which they share with their key's previous version. */
final class PendingPatches {
  /**
   * @param unchanged the field ids of the columns that it lacks
   */
  private record Patch(BufferedRow change, Set<Integer> unchanged, PatchSender sender) {}

  private static final int BYTES_AROUND_ROW = 256;

  private final Map<ByteBuffer, List<Patch>> byKey = new LinkedHashMap<>();
  private final List<Patch> rejected = new ArrayList<>();
  private long bytes;

  void add(RowForm form, RowData given, List<Integer> positions, PatchSender sender) {
    BinaryRowData row = form.binary(given).copy();
    BufferedRow change = new BufferedRow(form, row);
    Set<Integer> unchanged = new HashSet<>();
    positions.forEach(position -> unchanged.add(form.columns().columns().get(position).fieldId()));
    byKey
        .computeIfAbsent(ByteBuffer.wrap(change.key), unused -> new ArrayList<>(1))
        .add(new Patch(change, unchanged, sender));
    bytes +=
        (long) BYTES_AROUND_ROW
            + change.key.length
            + change.version.length
            + row.getSizeInBytes()
            + sender.heldBytes();
  }

  /** Takes out the patches that the test is true of. */
  void removeIf(Predicate<BufferedRow> test) {
    byKey.values().forEach(ofKey -> ofKey.removeIf(patch -> test.test(patch.change)));
    byKey.values().removeIf(List::isEmpty);
  }

  long bytes() {
    return bytes;
  }

  /**
   * Completes each key's newest patch, or rejects those that have no previous version. Completed
   * rows are passed on one by one, since the values that they gain may be huge.
   *
   * @param whole the rows that wait beside the patches
   * @param completed takes rows of the files' form
   */
  void drain(
      WriterAttempt attempt,
      long part,
      ChangeBuffer whole,
      RowFiles files,
      Table table,
      Consumer<BufferedRow> completed) {
    rejected.clear();
    RowForm form = files.form();
    UnchangedExtra extra = new UnchangedExtra(form, table);
    Map<String, Map<Integer, List<Patch>>> byStoredRow = new LinkedHashMap<>();
    for (List<Patch> patches : byKey.values()) {
      BufferedRow first = patches.get(0).change;
      attempt.prepareFor(first.form, first.row, part);
      BufferedRow waiting = whole.find(first.key);
      if (waiting != null && !attempt.isNewest(waiting.key, waiting.version)) {
        waiting = null;
      }
      List<Patch> newer = newerThan(waiting, patches, attempt);
      if (newer.isEmpty()) {
        continue;
      }
      KeyIndex.Place stored = attempt.index().liveRow(first.key);
      if (waiting != null) {
        complete(newer, waiting.form.convert(waiting.row, form), form, extra, completed);
      } else if (stored == null || attempt.isDeleted(first.key, stored.version())) {
        rejected.addAll(newer);
      } else {
        byStoredRow
            .computeIfAbsent(stored.location(), unused -> new HashMap<>())
            .put(stored.position(), newer);
      }
    }
    files.current().close(byStoredRow.keySet());
    byStoredRow.forEach(
        (location, wanted) -> {
          Schema lacking = lacking(wanted.values(), form, extra);
          UnaryOperator<RowData> widen = Projection.between(lacking, form.columns());
          new ColumnReader(table, lacking)
              .readAt(
                  attempt.fileAt(location),
                  wanted.keySet(),
                  (row, position) ->
                      complete(
                          Objects.requireNonNull(wanted.get(position)),
                          widen.apply(row),
                          form,
                          extra,
                          completed));
        });
    // Only now, as a drain that fails is done again.
    rejected.forEach(patch -> patch.sender.reject());
    rejected.clear();
    byKey.clear();
    bytes = 0;
  }

  /** The patches that nothing known beats, oldest first. */
  private static List<Patch> newerThan(
      @Nullable BufferedRow whole, List<Patch> patches, WriterAttempt attempt) {
    return patches.stream()
        .filter(
            patch ->
                attempt.isNewest(patch.change.key, patch.change.version)
                    && (whole == null
                        || Arrays.compareUnsigned(patch.change.version, whole.version) > 0))
        .sorted((one, other) -> Arrays.compareUnsigned(one.change.version, other.change.version))
        .toList();
  }

  private static Schema lacking(
      Collection<List<Patch>> chains, RowForm form, UnchangedExtra extra) {
    Set<Integer> ids = new HashSet<>();
    chains.forEach(chain -> ids.addAll(chain.get(0).unchanged));
    return new Schema(
        form.columns().columns().stream()
            .filter(
                column ->
                    ids.contains(column.fieldId())
                        || extra.needs(column)
                        || form.isVersion(column.name()))
            .toList());
  }

  private void complete(
      List<Patch> chain,
      RowData start,
      RowForm form,
      UnchangedExtra extra,
      Consumer<BufferedRow> completed) {
    RowData row = start;
    int applied = 0;
    for (; applied < chain.size(); applied++) {
      Patch patch = chain.get(applied);
      RowData own = patch.change.form.convert(patch.change.row, form);
      // A null is never left out, so the earlier version is from before the column was filled.
      if (!patch.sender.admits(form.byName(own), form.byName(row))
          || !extra.hasValues(row, patch.unchanged)) {
        break;
      }
      row = extra.combine(own, row, patch.unchanged);
    }
    if (applied > 0) {
      completed.accept(new BufferedRow(form, row));
    }
    rejected.addAll(chain.subList(applied, chain.size()));
  }
}
