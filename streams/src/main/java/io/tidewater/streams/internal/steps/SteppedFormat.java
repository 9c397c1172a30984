package io.tidewater.streams.internal.steps;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.FlinkTypes;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.streams.internal.table.RowGuard;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.ExceptionUtils;

/**
 * Runs the steps as a part of decoding. Each record so has one outcome, which the source counts,
 * logs and sets aside like that of any other format.
 */
record SteppedFormat(
    RecordFormat decoding, List<Step> steps, int slotCount, List<Slot> output, RowGuard guard)
    implements RecordFormat {
  private static final Decoded FILTERED = new Decoded.Ignored("filtered");

  @Override
  public RowType rowType() {
    return FlinkTypes.rowType(output.stream().map(Slot::column).toList());
  }

  @Override
  public List<String> sourceFields() {
    return decoding.sourceFields();
  }

  @Override
  public Decoder newDecoder() {
    Decoder decoder = decoding.newDecoder();
    RowType type = decoding.rowType();
    List<RowData.FieldGetter> fields =
        IntStream.range(0, type.getFieldCount())
            .mapToObj(i -> RowData.createFieldGetter(type.getTypeAt(i), i))
            .toList();
    return record -> decoder.decode(record).mapRows(row -> process(row, fields, record));
  }

  private Decoded process(Decoded.Row row, List<RowData.FieldGetter> fields, KafkaRecord record) {
    if (row.schema() != Decoded.DECLARED_SCHEMA) {
      return new Decoded.Stop("A TableStream has fixed columns. Give it a format that adds none.");
    }

    GenericRowData slots = new GenericRowData(row.row().getRowKind(), slotCount);
    for (int i = 0; i < fields.size(); i++) {
      slots.setField(i, fields.get(i).getFieldOrNull(row.row()));
    }
    // A delete has only its key and version, which no step can change.
    for (Step step : slots.getRowKind() == RowKind.DELETE ? List.<Step>of() : steps) {
      try {
        if (!step.apply(slots)) {
          return FILTERED;
        }
      } catch (Exception e) {
        return outcomeOf(e, step, record);
      }
    }
    return written(slots, row);
  }

  private Decoded written(GenericRowData slots, Decoded.Row decoded) {
    List<Integer> absent = new ArrayList<>();
    GenericRowData values = new GenericRowData(slots.getRowKind(), output.size());
    for (int i = 0; i < output.size(); i++) {
      int slot = output.get(i).position();
      values.setField(i, slots.getField(slot));
      if (decoded.absent().contains(slot)) {
        absent.add(i);
      }
    }
    Decoded.Row row = new Decoded.Row(values, decoded.eventTime()).lacking(absent);
    try {
      guard.check(row);
      return row;
    } catch (BadValueException e) {
      return new Decoded.Dead(e.reason());
    }
  }

  private static Decoded outcomeOf(Exception thrown, Step step, KafkaRecord record) {
    if (thrown instanceof BadValueException bad) {
      return new Decoded.Dead(bad.reason());
    }
    if (thrown instanceof UnavailableException) {
      return new Decoded.Wait(String.valueOf(thrown.getMessage()));
    }
    if (thrown instanceof InterruptedException) {
      Thread.currentThread().interrupt();
    }
    return new Decoded.Stop(
        "%s failed on the record at offset %s of %s-%s. Fix the function, or have it throw a BadValueException to make such a record a dead letter, and run again. Nothing is lost.%n%s"
            .formatted(
                step.name(),
                record.offset(),
                record.topic(),
                record.partition(),
                ExceptionUtils.stringifyException(thrown)));
  }
}
