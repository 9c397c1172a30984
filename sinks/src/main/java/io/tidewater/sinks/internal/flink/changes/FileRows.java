package io.tidewater.sinks.internal.flink.changes;

import io.tidewater.sinks.internal.ConflictException;
import io.tidewater.sinks.internal.changes.FileOrder;
import io.tidewater.sinks.internal.changes.FileReading;
import io.tidewater.sinks.internal.changes.KeptFile;
import io.tidewater.sinks.internal.changes.RowBlocks;
import io.tidewater.sinks.internal.changes.RowBytes;
import io.tidewater.sinks.internal.changes.TimeColumn;
import io.tidewater.sinks.internal.changes.TimeRanges;
import io.tidewater.sinks.internal.schema.Projection;
import io.tidewater.sinks.internal.schema.RowTypes;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Keeps each data file's rows by their positions, so that a delete gives its row back without the
 * file, which may be large or gone. The state has one entry for a block of neighbours, and a delete
 * only reads it.
 */
public final class FileRows extends KeyedProcessFunction<Integer, FileOrder, CountedRow> {
  private static final long serialVersionUID = 1L;

  private final TableRead read;
  private transient @Nullable Opened opened;

  public FileRows(TableRead read) {
    this.read = read;
  }

  @Override
  public void open(OpenContext context) {
    opened = new Opened();
  }

  @Override
  public void processElement(FileOrder order, Context context, Collector<CountedRow> out)
      throws Exception {
    try {
      Objects.requireNonNull(opened).carryOut(order, out);
    } catch (ConflictException e) {
      throw new SuppressRestartsException(e);
    }
  }

  @Override
  public void close() {
    if (opened != null) {
      opened.files.close();
    }
  }

  private final class Opened {
    private final ValueState<byte[]> summaries =
        getRuntimeContext()
            .getState(new ValueStateDescriptor<>("file.v1", BytePrimitiveArraySerializer.INSTANCE));
    private final MapState<Integer, byte[]> blocks =
        getRuntimeContext()
            .getMapState(
                new MapStateDescriptor<>(
                    "rows.v1", IntSerializer.INSTANCE, BytePrimitiveArraySerializer.INSTANCE));
    private final RowBytes rows = new RowBytes(read.rowType());
    private final @Nullable RowBytes keys =
        read.key().isEmpty() ? null : new RowBytes(read.rowType(), read.key());
    private final String columns = SchemaParser.toJson(read.columns());
    private final FileReading files = read.open();

    void carryOut(FileOrder order, Collector<CountedRow> out) throws Exception {
      byte[] stored = summaries.value();
      KeptFile kept = stored == null ? null : KeptFile.of(stored);
      long[] edges = order.times();
      TimeRanges times = edges == null ? null : new TimeRanges(edges);
      if (order.onlyTrims() && kept == null) {
        return;
      }
      RoaringBitmap live =
          kept != null && times != null && order.onlyTrims()
              ? keptAt(times, kept)
              : files.livePositions(order);
      // A rollback may bring back rows that were never kept.
      boolean staysKept =
          kept != null
              && order.file() != null
              && (times == null ? kept.live().contains(live) : order.onlyTrims());
      if (kept != null) {
        retract(
            kept, staysKept ? RoaringBitmap.andNot(kept.live(), live) : kept.live(), order, out);
      }
      if (kept != null && staysKept) {
        for (int block : RowBlocks.emptied(kept.live(), live)) {
          blocks.remove(block);
        }
      } else {
        if (kept != null) {
          blocks.clear();
        }
        live = insert(live, times, order, out);
      }
      summaries.update(live.isEmpty() ? null : new KeptFile(columns, live).bytes());
    }

    private RoaringBitmap keptAt(TimeRanges times, KeptFile kept) throws Exception {
      RowBlocks.Reader reader = newReader();
      RoaringBitmap wanted = new RoaringBitmap();
      for (int position : kept.live()) {
        if (times.has(TimeColumn.timeOf(rows.row(reader.rowAt(position)), read.timePosition()))) {
          wanted.add(position);
        }
      }
      return wanted;
    }

    private RowBlocks.Reader newReader() {
      return new RowBlocks.Reader(number -> Objects.requireNonNull(blocks.get(number)));
    }

    /** Returns the positions that it has kept. */
    private RoaringBitmap insert(
        RoaringBitmap live,
        @Nullable TimeRanges times,
        FileOrder order,
        Collector<CountedRow> out) {
      RoaringBitmap taken = times == null ? live : new RoaringBitmap();
      RowBlocks.Writer writer = new RowBlocks.Writer(this::keep);
      files.read(
          order,
          live,
          (row, position) -> {
            if (times != null) {
              if (!times.has(TimeColumn.timeOf(row, read.timePosition()))) {
                return;
              }
              taken.add(position);
            }
            byte[] bytes = rows.of(row);
            writer.add(position, bytes);
            out.collect(counted(order, row, bytes, 1));
          });
      writer.flush();
      return taken;
    }

    private void retract(
        KeptFile kept, RoaringBitmap gone, FileOrder order, Collector<CountedRow> out)
        throws Exception {
      UnaryOperator<byte[]> current = kept.columns().equals(columns) ? bytes -> bytes : from(kept);
      RowBlocks.Reader reader = newReader();
      for (int position : gone) {
        byte[] bytes = current.apply(reader.rowAt(position));
        out.collect(counted(order, rows.row(bytes), bytes, -1));
      }
    }

    /** For rows that were kept before the job was started with other columns. */
    private UnaryOperator<byte[]> from(KeptFile kept) {
      Schema old = SchemaParser.fromJson(kept.columns());
      RowBytes oldRows = new RowBytes(RowTypes.rowType(old));
      UnaryOperator<RowData> projection = Projection.between(old, read.columns());
      return bytes -> rows.of(projection.apply(oldRows.row(bytes)));
    }

    private CountedRow counted(FileOrder order, RowData row, byte[] bytes, int count) {
      return CountedRow.of(
          order.step(), keys == null ? null : keys.of(row), bytes, count, order.cancelsNothing());
    }

    private void keep(int number, byte[] block) {
      try {
        blocks.put(number, block);
      } catch (Exception e) {
        throw new IllegalStateException("Could not keep rows of " + read.table().name(), e);
      }
    }
  }
}
