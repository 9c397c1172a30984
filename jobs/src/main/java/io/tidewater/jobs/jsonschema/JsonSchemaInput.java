package io.tidewater.jobs.jsonschema;

import io.tidewater.jobs.pipeline.Connections;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.SourceEncoding;
import io.tidewater.operators.avro.RegistryAccess;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.jsonschema.JsonSchemaEncoding;
import java.util.Objects;
import org.apache.flink.util.function.SerializableSupplier;

/** How a pipeline reads JSON that names a schema, for which it may or may not have a registry. */
public final class JsonSchemaInput {
  private JsonSchemaInput() {}

  public static Encoding values(Pipeline pipeline) {
    return pipeline.target().evolution().columns() == Pipeline.ColumnOrigin.FILE
        ? keys(pipeline)
        : JsonSchemaEncoding.typed(registry(pipeline.connections()));
  }

  public static Encoding keys(Pipeline pipeline) {
    return pipeline.source().registry() == null
        ? JsonSchemaEncoding.withoutRegistry()
        : JsonSchemaEncoding.converting(registry(pipeline.connections()));
  }

  /** Whether its keys may be such JSON, even if nothing reads them. */
  public static boolean mayHaveKeys(Pipeline pipeline) {
    RowShape.KeyFormat stated = pipeline.target().rows().keyFormat();
    return stated == RowShape.KeyFormat.JSON_SCHEMA
        || (stated == RowShape.KeyFormat.STRING
            && pipeline.source().format().encoding() == SourceEncoding.JSON_SCHEMA);
  }

  private static SerializableSupplier<RegistryAccess> registry(Connections connections) {
    return () -> Objects.requireNonNull(connections.registry());
  }
}
