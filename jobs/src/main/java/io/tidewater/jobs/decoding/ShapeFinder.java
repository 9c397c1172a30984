package io.tidewater.jobs.decoding;

import io.tidewater.jobs.keys.KeyEncodings;
import io.tidewater.jobs.pipeline.InferredShape;
import io.tidewater.jobs.pipeline.InputException;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.Target;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.envelope.EnvelopeReader;
import io.tidewater.operators.format.internal.evolution.ValueColumns;
import io.tidewater.operators.format.internal.numbers.NumberStore;
import io.tidewater.operators.format.internal.select.KeyFields;
import io.tidewater.operators.format.internal.select.RecordMatcher;
import io.tidewater.operators.format.internal.values.PayloadParser;
import io.tidewater.operators.input.InputFormat;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads from one record what the pipeline file leaves open. For use by one thread. */
final class ShapeFinder {
  /** A change has no key to infer. */
  static final class NoKeyException extends Exception {
    private static final long serialVersionUID = 1L;

    NoKeyException(String message) {
      super(message, null, false, false);
    }
  }

  private final Target target;
  private final Encoding.Reader values;
  private final RecordMatcher matcher;
  private final @Nullable List<Column> known;
  private final Encoding.@Nullable Reader keys;
  private final PayloadParser parser = new PayloadParser();

  /** Null if the columns need a schema. Only a file with many tables cannot declare them all. */
  private final @Nullable ValueColumns byValues;

  private boolean isByValues;

  /** Takes the columns of the pipeline's table, if it has one. */
  ShapeFinder(Pipeline pipeline, @Nullable List<Column> ofTable) {
    this.target = pipeline.target();
    this.values = PipelineFormats.values(pipeline).newReader();
    this.matcher = target.selection().newMatcher(values);
    this.known = target.evolution().columns() == Pipeline.ColumnOrigin.FILE ? List.of() : ofTable;
    this.byValues =
        pipeline.siblings() != null
                && target.rows().changeLog() != null
                && target.rows().unknownFields() == RowShape.UnknownFields.ADD
            ? new ValueColumns()
            : null;
    this.keys =
        target.evolution().key() == Pipeline.ColumnOrigin.AWAITED
            ? KeyEncodings.ofColumns(pipeline, NumberStore.NONE).orElseThrow().newReader()
            : null;
  }

  boolean isOfOthers(KafkaRecord record) throws UnavailableException {
    return matcher.isOfOthers(record);
  }

  /**
   * Empty if the record has no row.
   *
   * @throws BadValueException if it cannot be read, or lacks a schema that is needed
   */
  Optional<InferredShape> in(KafkaRecord record)
      throws BadValueException, UnavailableException, NoKeyException {
    ChangeLog log = target.rows().changeLog();
    Optional<List<Column>> columns =
        known == null
            ? columnsOf(record, log)
            : InputFormat.hasRow(record, values, log) ? Optional.of(known) : Optional.empty();
    return columns.isEmpty()
        ? Optional.empty()
        : Optional.of(new InferredShape(columns.get(), keyFieldsOf(record)));
  }

  /** Whether the last columns came from values, so that more records may tell more. */
  boolean isByValues() {
    return isByValues;
  }

  /**
   * A column's type is for good, so a decimal must not begin as the text of its bytes.
   *
   * @throws InputException if values that gave a column look like that
   */
  void requireTextsToBeText() {
    if (byValues == null || !isByValues) {
      return;
    }
    for (String field : byValues.likelyBytes()) {
      if (!target.rows().privacy().dropped().contains(List.of(field))) {
        throw new InputException(
            "The records of table %s have no schema, and their field %s looks like a decimal or bytes in base64. Give the topic an entry with columns, which `tidewater init` proposes from a sample. For a decimal, write {type: \"decimal(P,S)\", format: base64} with the source's scale."
                .formatted(target.table().name(), field));
      }
    }
  }

  private Optional<List<Column>> columnsOf(KafkaRecord record, @Nullable ChangeLog log)
      throws BadValueException, UnavailableException {
    Optional<Payload> bare =
        byValues == null ? Optional.empty() : InputFormat.rowWithoutSchema(record, values, log);
    Optional<List<Column>> columns =
        byValues != null && bare.isPresent()
            ? Optional.of(byValues.with(bare.get()))
            : InputFormat.columnsOf(record, values, log);
    if (columns.isPresent()) {
      isByValues = bare.isPresent();
    }
    return columns;
  }

  private List<String> keyFieldsOf(KafkaRecord record)
      throws BadValueException, UnavailableException, NoKeyException {
    if (keys == null) {
      return List.of();
    }
    EnvelopeReader envelope = InputFormat.envelopeOf(target.rows().changeLog(), keys);
    var unused = envelope.unwrap(record, values);
    List<String> named = envelope.keyFieldsOf(record);
    if (named != null && named.isEmpty()) {
      throw noKey(record, "does not name a primary key");
    } else if (named != null) {
      return named;
    }
    byte[] key = record.key();
    String fault = "has no Kafka key, as when its table has no primary key";
    try {
      KeyFields fields = key == null ? null : KeyFields.of(keys.readKey(key, record), parser);
      if (fields != null && !fields.names().isEmpty()) {
        return fields.names();
      }
      fault = key == null ? fault : "has a Kafka key without fields";
    } catch (BadValueException e) {
      fault = "has a Kafka key that is not written as source.key-format says";
    }
    throw noKey(record, fault);
  }

  private NoKeyException noKey(KafkaRecord record, String fault) {
    return new NoKeyException(
        "The pipeline file names no key, and the change at offset %d of %s-%d %s. Name the columns that identify a row in %s.key, or keep every change with job: ingest."
            .formatted(
                record.offset(), record.topic(), record.partition(), fault, target.kind().word()));
  }
}
