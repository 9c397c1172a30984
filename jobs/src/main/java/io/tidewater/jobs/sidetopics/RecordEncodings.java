package io.tidewater.jobs.sidetopics;

import io.tidewater.jobs.decoding.PipelineFields;
import io.tidewater.jobs.keys.KeyEncodings;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.Target;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.format.internal.numbers.NumberStore;
import io.tidewater.operators.format.internal.redact.Blanker;
import io.tidewater.operators.format.internal.redact.RecordFields;
import io.tidewater.operators.internal.routing.FieldMatch;
import java.io.Serializable;
import java.util.List;

/** How the keys and values of a pipeline's records are written, and what their rows look like. */
public record RecordEncodings(RowShape shape, Encoding values, Encoding keys, Appetite appetite)
    implements Serializable {

  /**
   * Which records the table takes, and how much of them.
   *
   * @param fields the paths that the matches read
   * @param storesUnknown whether fields that no column names may still show in its rows
   */
  record Appetite(
      boolean isTable, List<FieldMatch> matches, List<List<String>> fields, boolean storesUnknown)
      implements Serializable {}

  /** Takes the encoding of the pipeline's values. */
  public static RecordEncodings of(Pipeline pipeline, Encoding values) {
    return of(pipeline, values, NumberStore.NONE);
  }

  /** The same, with what the table remembers of Protobuf's fields. */
  public static RecordEncodings of(Pipeline pipeline, Encoding values, NumberStore numbers) {

    return new RecordEncodings(
        pipeline.target().rows(),
        values,
        KeyEncodings.ofFields(pipeline, numbers),
        new Appetite(
            true,
            PipelineFields.matches(pipeline),
            pipeline.target().matches().stream().map(Target.Match::field).toList(),
            storesUnknown(pipeline.target())));
  }

  /** The same, for records that belong to no table. */
  public RecordEncodings ofNoTable() {
    return new RecordEncodings(
        shape, values, keys, new Appetite(false, appetite.matches, appetite.fields, false));
  }

  /** Whether a record may replace the row of an earlier one. */
  public boolean hasVersions() {
    return shape.deletes() != null;
  }

  public boolean hasPrivateFields() {
    return !shape.privacy().dropped().isEmpty()
        || !shape.privacy().withheld().isEmpty()
        || shape.columns().stream().anyMatch(column -> column.options().tokenized());
  }

  RecordFields.Reader newValueReader() {
    return new RecordFields.Reader(values, Blanker.Piece.VALUE, shape.changeLog());
  }

  RecordFields.Reader newKeyReader() {
    return new RecordFields.Reader(keys, Blanker.Piece.KEY, shape.changeLog());
  }

  /** A rollup of a change log tells resent changes by all of their fields. */
  private static boolean storesUnknown(Target target) {
    RowShape rows = target.rows();
    return target.infersTypes()
        || rows.unknownFields() == RowShape.UnknownFields.KEEP
        || (rows.changeLog() != null && target.isAggregated());
  }
}
