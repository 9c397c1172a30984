package io.tidewater.sinks.view;

import io.tidewater.sinks.Change;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.internal.changes.InputStep;
import io.tidewater.sinks.internal.changes.NetChanges;
import io.tidewater.sinks.internal.changes.RowBytes;
import io.tidewater.sinks.internal.flink.changes.CountedRow;
import io.tidewater.sinks.internal.flink.changes.KeyedSums;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Adds up a query's changelog until the barrier, which comes only between steps, and gives the sink
 * what remains. A sum does not depend on the order in which the query's tasks deliver.
 */
final class ViewChanges extends KeyedSums<Change> {
  private static final long serialVersionUID = 1L;
  private static final int KEY_BYTES = 16;

  private final String table;
  private final RowType type;
  private final ViewKey key;
  private final boolean countsLoadedRows;
  private transient @Nullable NetChanges sums;
  private transient @Nullable InputStep step;
  private transient @Nullable RebuildGauge rebuild;

  ViewChanges(
      String table, RowType type, ViewKey key, boolean countsLoadedRows, @Nullable String scratch) {
    super(scratch, "rows.v1");
    this.table = table;
    this.type = type;
    this.key = key;
    this.countsLoadedRows = countsLoadedRows;
  }

  @Override
  public void open() throws Exception {
    super.open();
    sums = newSums();
    rebuild =
        getMetricGroup()
            .addGroup("tidewater")
            .addGroup("table", table)
            .gauge("viewRebuilding", new RebuildGauge());
  }

  @Override
  public void processElement1(StreamRecord<CountedRow> element) throws IOException {
    CountedRow row = element.getValue();
    Objects.requireNonNull(sums).add(row.key(), row.row(), row.count());
  }

  @Override
  public void processElement2(StreamRecord<InputStep> element) throws Exception {
    InputStep next = element.getValue();
    step = next;
    if (next.kind() == InputStep.Kind.WHOLE) {
      forgetCounts();
      Objects.requireNonNull(rebuild).begin();
    }
    if (getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == 0) {
      if (next.kind() == InputStep.Kind.WHOLE) {
        GenericRowData older = new GenericRowData(type.getFieldCount() + 2);
        older.setField(
            older.getArity() - 1, ViewColumns.version(next.generation(), next.number() - 1));
        emit(new Change.Truncate(older));
      }
      emit(new Change.Read(ViewProgress.advanceTo(next)));
    }
  }

  @Override
  public void processWatermark(Watermark ofQuery) {}

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
    Objects.requireNonNull(rebuild).onBarrier(checkpoint);
    finish();
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    super.notifyCheckpointComplete(checkpoint);
    Objects.requireNonNull(rebuild).onComplete(checkpoint);
  }

  @Override
  public void finish() throws Exception {
    InputStep done = step;
    Objects.requireNonNull(sums).drain(new Remainder(done));
    step = null;
    Long watermark = done == null ? null : done.lowestWatermark();
    if (watermark != null) {
      output.emitWatermark(new Watermark(watermark - 1));
    }
  }

  @Override
  public void close() throws Exception {
    try (NetChanges unused = sums) {
      super.close();
    }
  }

  private void emit(Change change) {
    output.collect(new StreamRecord<>(change));
  }

  private final class Remainder implements NetChanges.Visitor {
    private final @Nullable InputStep of;
    private final RowBytes rows = new RowBytes(type);
    private final MessageDigest digest = MessageDigest.getInstance("SHA-256");

    Remainder(@Nullable InputStep of) throws NoSuchAlgorithmException {
      this.of = of;
    }

    @Override
    public void visit(byte[] identity, List<NetChanges.Net> nets) throws Exception {
      if (of != null && of.kind() == InputStep.Kind.MUTED) {
        if (countsLoadedRows) {
          var unused = count(identity, digestOf(identity, 0), nets.get(0).count());
        }
        return;
      }
      if (key.columns().isEmpty()) {
        changeCopies(nets.get(0));
        return;
      }
      long more = 0;
      long added = 0;
      byte[] row = nets.get(0).row();
      for (NetChanges.Net net : nets) {
        more += net.count();
        if (net.count() > 0) {
          added += net.count();
          row = net.row();
        }
      }
      // Since a key never has two rows at a barrier, one that only loses a row has none left.
      if (added > 1
          || (!key.isCertain() && more != 0 && count(identity, digestOf(identity, 0), more) > 1)) {
        throw new SuppressRestartsException(
            new TableConflictException(
                "The query of view %s gives two rows with the same %s. Nothing wrong was written. Correct view.key or the query, or remove view.key."
                    .formatted(table, String.join(", ", key.columns()))));
      }
      write(added == 1, row, identity, 0);
    }

    private void changeCopies(NetChanges.Net net) throws Exception {
      long now = count(net.row(), digestOf(net.row(), 0), net.count());
      if (now < 0) {
        throw new IllegalStateException(
            "The query of " + table + " took back a row that it never gave");
      }
      long before = now - net.count();
      for (long copy = Math.min(now, before); copy < Math.max(now, before); copy++) {
        write(now > before, net.row(), net.row(), copy);
      }
    }

    private byte[] digestOf(byte[] identity, long copy) {
      digest.update(identity);
      return Arrays.copyOf(
          digest.digest(ByteBuffer.allocate(Long.BYTES).putLong(copy).array()), KEY_BYTES);
    }

    private void write(boolean exists, byte[] row, byte[] identity, long copy) {
      InputStep current =
          Objects.requireNonNull(of, "The query changed a row although no table did");
      byte[] name = digestOf(identity, copy);
      RowData whole =
          new JoinedRowData(
              rows.row(row),
              GenericRowData.of(name, ViewColumns.version(current.generation(), current.number())));
      emit(exists ? new Change.Upsert(whole) : new Change.Delete(whole));
    }
  }
}
