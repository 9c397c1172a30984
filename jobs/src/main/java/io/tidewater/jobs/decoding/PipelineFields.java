package io.tidewater.jobs.decoding;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.SourceEncoding;
import io.tidewater.jobs.protobuf.ProtobufEncodings;
import io.tidewater.operators.decode.RecordField;
import io.tidewater.operators.format.internal.select.EncodedField;
import io.tidewater.operators.internal.routing.FieldMatch;
import java.util.List;
import java.util.Objects;

/** The fields of a pipeline's records, for a source that looks at them before it decodes. */
public final class PipelineFields {
  private PipelineFields() {}

  /** The field at this path. In a change log, the path starts at the envelope. */
  public static RecordField of(Pipeline pipeline, List<String> path) {
    Pipeline.Source source = pipeline.source();
    String encoding = source.format().name();
    if (source.format().encoding() == SourceEncoding.AVRO) {
      // The topics' subjects give defaults and aliases.
      encoding += " " + Objects.requireNonNull(source.registry()).url() + " " + source.topics();
    }
    boolean isProtobuf = source.format().encoding() == SourceEncoding.PROTOBUF;
    return new EncodedField(
        isProtobuf ? ProtobufEncodings.field(pipeline, path) : PipelineFormats.values(pipeline),
        encoding + source.protobuf().digest(),
        List.copyOf(path),
        source.format().isChangeLog());
  }

  /** What a record must match for the pipeline's table to take it. */
  public static List<FieldMatch> matches(Pipeline pipeline) {
    return pipeline.target().matches().stream()
        .map(match -> new FieldMatch(of(pipeline, match.field()), match.text()))
        .toList();
  }
}
