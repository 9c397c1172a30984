package io.tidewater.jobs.keys;

import io.tidewater.jobs.jsonschema.JsonSchemaInput;
import io.tidewater.jobs.pipeline.Connections;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.SourceEncoding;
import io.tidewater.jobs.protobuf.ProtobufEncodings;
import io.tidewater.operators.avro.AvroEncoding;
import io.tidewater.operators.connect.ConnectJson;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.format.internal.numbers.NumberStore;
import io.tidewater.operators.json.JsonEncoding;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Chooses the encoding of a pipeline's Kafka keys. */
public final class KeyEncodings {
  private KeyEncodings() {}

  /** The one that keys are read into columns with; empty if they are plain text. */
  public static Optional<Encoding> ofColumns(Pipeline pipeline, NumberStore numbers) {
    Pipeline.Format format = pipeline.source().format();
    return switch (pipeline.target().rows().keyFormat()) {
      case STRING -> Optional.empty();
      case JSON ->
          Optional.of(
              format.isChangeLog() || format.encoding() == SourceEncoding.CONNECT_JSON
                  ? new ConnectJson()
                  : new JsonEncoding());
      case JSON_SCHEMA -> Optional.of(JsonSchemaInput.keys(pipeline));
      case PROTOBUF -> Optional.of(ProtobufEncodings.keys(pipeline, numbers));
      case AVRO -> Optional.of(avro(pipeline.connections()));
    };
  }

  /** The one that shows a key's fields if it has any, even where no column reads them. */
  public static Encoding ofFields(Pipeline pipeline, NumberStore numbers) {
    if (ProtobufEncodings.mayHaveKeys(pipeline)) {
      return ProtobufEncodings.keys(pipeline, numbers);
    }
    if (pipeline.source().format() == Pipeline.Format.DEBEZIUM_AVRO
        || pipeline.target().rows().keyFormat() == RowShape.KeyFormat.AVRO) {
      return avro(pipeline.connections());
    }
    return JsonSchemaInput.mayHaveKeys(pipeline)
        ? JsonSchemaInput.keys(pipeline)
        : new ConnectJson();
  }

  private static Encoding avro(Connections connections) {
    return new AvroEncoding(() -> Objects.requireNonNull(connections.registry()), List.of());
  }
}
