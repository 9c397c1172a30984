package io.tidewater.operators.rollup;

import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.FlinkTypes;
import io.tidewater.operators.rollup.internal.Accumulator;
import io.tidewater.operators.rollup.internal.ColumnPacker;
import io.tidewater.operators.rollup.internal.CountAccumulator;
import io.tidewater.operators.rollup.internal.DistinctAccumulator;
import io.tidewater.operators.rollup.internal.ExtremeAccumulator;
import io.tidewater.operators.rollup.internal.Micros;
import io.tidewater.operators.rollup.internal.SumAccumulator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.function.Supplier;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.runtime.typeutils.InternalSerializers;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/** Adds events up, and turns the totals into result rows. For use by one thread. */
final class Aggregator {

  /** The first byte of {@link Totals#toBytes}, which Flink's state holds. */
  private static final int FORMAT_VERSION = 1;

  private static final int FIRST_GROUP = 2;
  private static final int NO_COLUMN = -1;

  /** All aggregates of some events of one group. */
  final class Totals {
    private final Accumulator[] accumulators =
        makers.stream().map(Supplier::get).toArray(Accumulator[]::new);
    private long events;

    void add(RowData event) {
      events++;
      for (int i = 0; i < accumulators.length; i++) {
        if (inputs[i] == NO_COLUMN || !event.isNullAt(inputs[i])) {
          accumulators[i].add(event);
        }
      }
    }

    void merge(byte[] bytes) {
      DataInputDeserializer in = new DataInputDeserializer(bytes);
      try {
        int version = in.readByte();
        if (version != FORMAT_VERSION) {
          throw new IOException(
              "A window's state has format version %d, and this release reads only %d"
                  .formatted(version, FORMAT_VERSION));
        }
        events += in.readLong();
        for (int i : storedOrder) {
          accumulators[i].merge(in);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    byte[] toBytes() {
      DataOutputSerializer out = new DataOutputSerializer(64);
      try {
        out.writeByte(FORMAT_VERSION);
        out.writeLong(events);
        for (int i : storedOrder) {
          accumulators[i].write(out);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return out.getCopyOfBuffer();
    }

    boolean isEmpty() {
      return events == 0;
    }

    /** A row with the columns of {@link Rollup#output}. */
    RowData toRow(String group, Span window, long repair) {
      GenericRowData row = keyRow(group, window.start(), repair, events);
      row.setField(1, Micros.toTimestamp(window.end()));
      int first = FIRST_GROUP + rollup.groupBy().size();
      StringJoiner overflowed = new StringJoiner(",");
      for (int i = 0; i < accumulators.length; i++) {
        try {
          row.setField(first + i, accumulators[i].result());
        } catch (ArithmeticException e) {
          overflowed.add(rollup.aggregates().get(i).name());
        }
      }
      if (overflowed.length() > 0) {
        row.setField(first + accumulators.length, StringData.fromString(overflowed.toString()));
      }
      return row;
    }
  }

  private final Rollup rollup;
  private final int width;
  private final int timePosition;
  private final int timePrecision;
  private final ColumnPacker groups;
  private final int[] inputs;
  private final int[] storedOrder;
  private final List<Supplier<Accumulator>> makers = new ArrayList<>();

  Aggregator(Rollup rollup) {
    this.rollup = rollup;
    this.width = rollup.output().size();
    this.timePosition = rollup.position(rollup.eventTime());
    ColumnType timeType = rollup.typeOf(rollup.eventTime());
    boolean inNanos =
        timeType == ColumnType.Simple.TIMESTAMP_NS || timeType == ColumnType.Simple.TIMESTAMPTZ_NS;
    this.timePrecision = inNanos ? 9 : 6;
    this.groups = new ColumnPacker(rollup.input(), rollup.groupBy());
    this.inputs =
        rollup.aggregates().stream()
            .mapToInt(
                aggregate ->
                    aggregate.column() == null ? NO_COLUMN : rollup.position(aggregate.column()))
            .toArray();
    this.storedOrder =
        rollup.aggregatesAsStored().stream().mapToInt(rollup.aggregates()::indexOf).toArray();
    RowType rowType = FlinkTypes.rowType(rollup.input());
    for (int i = 0; i < inputs.length; i++) {
      makers.add(maker(rollup.aggregates().get(i), rowType, inputs[i]));
    }
  }

  long timeOf(RowData event) {
    return Micros.of(event.getTimestamp(timePosition, timePrecision));
  }

  String groupOf(RowData event) {
    return groups.pack(event);
  }

  Totals newTotals() {
    return new Totals();
  }

  /** Removes the row of a session that another has absorbed. */
  RowData deleteRow(String group, long start, long repair) {
    GenericRowData row = keyRow(group, start, repair, 0);
    row.setRowKind(RowKind.DELETE);
    return row;
  }

  private GenericRowData keyRow(String group, long start, long repair, long events) {
    GenericRowData row = new GenericRowData(width);
    row.setField(0, Micros.toTimestamp(start));
    groups.unpack(group, row, FIRST_GROUP);
    row.setField(width - 2, repair);
    row.setField(width - 1, events);
    return row;
  }

  private Supplier<Accumulator> maker(Aggregate aggregate, RowType rowType, int position) {
    Aggregate.Kind kind = aggregate.kind();
    if (kind == Aggregate.Kind.COUNT) {
      return CountAccumulator::new;
    }
    if (kind == Aggregate.Kind.COUNT_DISTINCT) {
      ColumnPacker column =
          new ColumnPacker(rollup.input(), List.of(Objects.requireNonNull(aggregate.column())));
      return () -> new DistinctAccumulator(column);
    }
    LogicalType type = rowType.getTypeAt(position);
    RowData.FieldGetter getter = RowData.createFieldGetter(type, position);
    if (kind == Aggregate.Kind.MIN || kind == Aggregate.Kind.MAX) {
      var serializer = InternalSerializers.<Object>create(type);
      return kind == Aggregate.Kind.MIN
          ? () -> ExtremeAccumulator.min(getter, serializer)
          : () -> ExtremeAccumulator.max(getter, serializer);
    }
    ColumnType resultType = rollup.resultType(aggregate);
    return kind == Aggregate.Kind.AVG
        ? () -> SumAccumulator.average(getter, resultType)
        : () -> SumAccumulator.sum(getter, resultType);
  }
}
