package io.tidewater.sinks.internal.flink.changes;

import io.tidewater.sinks.internal.ConflictException;
import io.tidewater.sinks.internal.changes.InputStep;
import io.tidewater.sinks.internal.changes.NetChanges;
import io.tidewater.sinks.internal.changes.RowBytes;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Turns the rows that a step took from files and added to them into a changelog. A row that has
 * only moved cancels out, and a key's old and new rows make an update. The watermarks that come in
 * are the numbers of finished steps, and those that go out are the table's.
 */
public final class ChangePairing extends KeyedSums<RowData> {
  private static final long serialVersionUID = 1L;

  private final TableRead read;
  private final boolean passesWatermarks;
  private transient @Nullable Waiting waiting;

  private static final class Waiting {
    final NavigableMap<Long, NetChanges> sums = new TreeMap<>();
    final Deque<InputStep> steps = new ArrayDeque<>();
    long watermark = Long.MIN_VALUE;
  }

  private transient @Nullable RowBytes rows;

  public ChangePairing(TableRead read, boolean passesWatermarks) {
    // Counts of other columns, or of another type, say nothing of this key.
    super(read.scratch(), "keys.v1." + typesOfKey(read));
    this.read = read;
    this.passesWatermarks = passesWatermarks;
  }

  @Override
  public void open() throws Exception {
    super.open();
    waiting = new Waiting();
    rows = new RowBytes(read.rowType());
  }

  @Override
  public void processElement1(StreamRecord<CountedRow> element) throws Exception {
    CountedRow row = element.getValue();
    if (row.isNet()) {
      requireUnique(row.key(), 1);
      emit(RowKind.INSERT, row.row(), 1);
    } else {
      waiting()
          .sums
          .computeIfAbsent(row.step(), unused -> newSums())
          .add(row.key(), row.row(), row.count());
    }
  }

  @Override
  public void processElement2(StreamRecord<InputStep> element) {
    waiting().steps.add(element.getValue());
  }

  @Override
  public void processWatermark(Watermark finished) throws Exception {
    Waiting held = waiting();
    while (!held.steps.isEmpty() && held.steps.getFirst().number() <= finished.getTimestamp()) {
      InputStep step = held.steps.removeFirst();
      try (NetChanges sums = held.sums.remove(step.number())) {
        if (sums != null) {
          sums.drain(this::emitKey, byFirstValue());
        }
      }
      Long watermark = step.lowestWatermark();
      if (passesWatermarks && watermark != null && watermark > held.watermark) {
        held.watermark = watermark;
        // Flink's watermark is the last millisecond that is complete; ours is the first that is
        // not.
        output.emitWatermark(new Watermark(watermark - 1));
      }
    }
    if (finished.getTimestamp() == Long.MAX_VALUE) {
      output.emitWatermark(finished);
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    if (!waiting().steps.isEmpty() || !waiting().sums.isEmpty()) {
      throw new IllegalStateException("A checkpoint came in the middle of a table's change");
    }
  }

  @Override
  public void close() throws Exception {
    if (waiting != null) {
      for (NetChanges sums : waiting.sums.values()) {
        sums.close();
      }
    }
    super.close();
  }

  /**
   * Brings together the rows that agree in their first column outside the key. That is often what a
   * query groups or joins by, and it then finds one entry of its state for many changes in a row.
   */
  private ToIntFunction<byte[]> byFirstValue() {
    RowBytes whole = Objects.requireNonNull(rows);
    RowBytes first =
        new RowBytes(
            read.rowType(),
            read.rowType().getFieldNames().stream()
                .filter(name -> !read.key().contains(name))
                .limit(1)
                .toList());
    return row -> CountedRow.routeOf(first.of(whole.row(row)));
  }

  private void emitKey(byte[] key, List<NetChanges.Net> nets) throws Exception {
    long more = 0;
    for (NetChanges.Net net : nets) {
      more += net.count();
    }
    requireUnique(key, more);
    boolean isUpdate = nets.size() == 2 && more == 0 && Math.abs(nets.get(0).count()) == 1;
    for (NetChanges.Net net : nets) {
      emit(isUpdate ? RowKind.UPDATE_BEFORE : RowKind.DELETE, net.row(), -net.count());
    }
    for (NetChanges.Net net : nets) {
      emit(isUpdate ? RowKind.UPDATE_AFTER : RowKind.INSERT, net.row(), net.count());
    }
  }

  private void requireUnique(byte[] key, long more) throws Exception {
    if (read.needsUniqueKey() && more != 0 && count(key, key, more) > 1) {
      throw new SuppressRestartsException(
          ConflictException.of(
              "Table %s has two rows with the same %s, which is its key. Another engine must have inserted one. Delete that row, and start the job again."
                  .formatted(read.table().name(), String.join(", ", read.key()))));
    }
  }

  private void emit(RowKind kind, byte[] bytes, long copies) {
    for (long left = copies; left > 0; left--) {
      // Whoever gets a row may keep it, and change its kind.
      RowData row = Objects.requireNonNull(rows).row(left == 1 ? bytes : bytes.clone());
      row.setRowKind(kind);
      output.collect(new StreamRecord<>(row));
    }
  }

  private Waiting waiting() {
    return Objects.requireNonNull(waiting);
  }

  private static String typesOfKey(TableRead read) {
    return read.key().stream()
        .map(read.columns().asStruct()::field)
        .map(column -> column.fieldId() + ":" + column.type())
        .collect(Collectors.joining(","));
  }
}
