package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.merge.MergedColumns;
import io.tidewater.sinks.internal.merge.VersionedRow;
import io.tidewater.sinks.internal.merge.VersionedRows;
import io.tidewater.sinks.internal.rows.RowForm;
import io.tidewater.sinks.internal.settings.SinkLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Events that wait to be merged into their keys' rows. Each is kept, since any may add a value. */
final class PendingMerges {
  /** The number before that of a key's first event. */
  static final int NONE = -1;

  private static final int BYTES_AROUND_EVENT = 12;
  private static final int BYTES_AROUND_PATCH = 128;
  private static final int BYTES_OF_SHAPE_COLUMN = 64;

  enum Kind {
    /** It carries values, but not those of the columns that it lacks. */
    VALUES,
    /** Its tombstone is written, and may take older values from a newer row. */
    DELETE,
    /** A second row of its key in the table, from another engine or beside one's. */
    DOUBLE,
    /** A row in the form of the table's files, whose values may be older than itself. */
    WITH_VERSIONS
  }

  /** What many events have in common. It is compared by identity. */
  static final class Shape {
    final Kind kind;
    final RowForm form;

    /** Field ids. */
    final Set<Integer> lacking;

    private Shape(Kind kind, RowForm form, Set<Integer> lacking) {
      this.kind = kind;
      this.form = form;
      this.lacking = lacking;
    }
  }

  private record Given(Kind kind, RowForm form, List<Integer> lacking, boolean isPatch) {}

  private final SinkLayout layout;
  private final ChangeBuffer events = new ChangeBuffer();
  private final Map<Given, Shape> known = new HashMap<>();
  private final List<Shape> shapes = new ArrayList<>();
  private final Map<Integer, PatchSender> senders = new HashMap<>();
  private final BitSet followed = new BitSet();
  private int[] before = new int[64];
  private long bytes;

  PendingMerges(SinkLayout layout) {
    this.layout = layout;
  }

  /** Takes a row that lacks the columns at these positions. */
  void add(Kind kind, RowForm form, RowData row, List<Integer> lacking) {
    add(new Given(kind, form, lacking, false), row);
  }

  void addPatch(RowForm form, RowData row, List<Integer> unchanged, PatchSender sender) {
    add(new Given(Kind.VALUES, form, unchanged, true), row);
    senders.put(size() - 1, sender);
    bytes += (long) BYTES_AROUND_PATCH + sender.heldBytes();
  }

  int size() {
    return shapes.size();
  }

  /** The rows, under the same numbers. */
  ChangeBuffer events() {
    return events;
  }

  Shape shape(int number) {
    return shapes.get(number);
  }

  /** Null unless the event is a patch. */
  @Nullable PatchSender sender(int number) {
    return senders.isEmpty() ? null : senders.get(number);
  }

  /**
   * Whether a patch may take what it lacks from this earlier row. A null is never left out, so a
   * row with one is from before the column was filled.
   */
  boolean isCompletedBy(
      int number,
      VersionedRow patch,
      VersionedRow earlier,
      MergedColumns columns,
      VersionedRows rows) {
    RowForm form = columns.form();
    PatchSender sender = Objects.requireNonNull(sender(number));
    return sender.admits(form.byName(rows.toStored(patch)), form.byName(rows.toStored(earlier)))
        && (sender.leavesOutNulls()
            || shape(number).lacking.stream()
                .mapToInt(columns::positionOf)
                .allMatch(position -> position < 0 || columns.hasValue(earlier, position)));
  }

  /** The number of each key's last event. */
  int[] lastOfEachKey() {
    return IntStream.range(0, size()).filter(number -> !followed.get(number)).toArray();
  }

  /** The numbers of a key's events, as they came, given its last. */
  int[] upTo(int last) {
    int count = 0;
    for (int number = last; number != NONE; number = before[number]) {
      count++;
    }
    int[] numbers = new int[count];
    for (int number = last; number != NONE; number = before[number]) {
      numbers[--count] = number;
    }
    return numbers;
  }

  /**
   * For a table that has merged nothing yet, and should gain no column for nothing: if no patch has
   * any other version of its key, rejects them all and returns true.
   */
  boolean rejectIfAllAreFirst(WriterAttempt attempt, ChangeBuffer whole, long part) {
    List<PatchSender> first = new ArrayList<>();
    for (int number = 0; number < size(); number++) {
      BufferedRow patch = events.get(number);
      attempt.prepareFor(patch.form, patch.row, part);
      if (attempt.index().lastRow(patch.key) != null || whole.find(patch.key) != null) {
        return false;
      }
      if (!attempt.isDeleted(patch.key, patch.version)) {
        first.add(Objects.requireNonNull(senders.get(number)));
      }
    }
    first.forEach(PatchSender::reject);
    clear();
    return true;
  }

  long bytes() {
    return bytes + events.bytes();
  }

  void clear() {
    events.clear();
    known.clear();
    shapes.clear();
    senders.clear();
    followed.clear();
    bytes = 0;
  }

  private void add(Given given, RowData row) {
    Shape shape = known.get(given);
    if (shape == null) {
      shape = new Shape(given.kind, given.form, idsLackingIn(given));
      known.put(
          new Given(given.kind, given.form, List.copyOf(given.lacking), given.isPatch), shape);
      bytes += (long) BYTES_OF_SHAPE_COLUMN * given.form.arity();
    }
    int previous = events.addBeside(given.form, row);
    if (size() == before.length) {
      before = Arrays.copyOf(before, 2 * size());
    }
    before[size()] = previous;
    if (previous != NONE) {
      followed.set(previous);
    }
    shapes.add(shape);
    bytes += BYTES_AROUND_EVENT;
  }

  private Set<Integer> idsLackingIn(Given given) {
    Set<Integer> ids = new HashSet<>();
    for (int position : given.lacking) {
      NestedField column = given.form.columns().columns().get(position);
      if (layout.key().contains(column.name()) || layout.orderBy().contains(column.name())) {
        throw new IllegalArgumentException(
            "A row for %s leaves out %s, which is part of its key or its order"
                .formatted(layout.tableName(), column.name()));
      }
      // Any event may be its key's first to arrive.
      if (!given.isPatch && column.isRequired() && column.writeDefault() == null) {
        throw new IllegalArgumentException(
            "A partial row for %s leaves out the required column %s. Send it in every row, or make it optional in the table."
                .formatted(layout.tableName(), column.name()));
      }
      ids.add(column.fieldId());
    }
    return ids;
  }
}
