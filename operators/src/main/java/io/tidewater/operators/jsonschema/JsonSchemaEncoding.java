package io.tidewater.operators.jsonschema;

import io.tidewater.operators.avro.RegistryAccess;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.format.internal.jsonschema.JsonSchemaReader;
import io.tidewater.operators.format.internal.jsonschema.JsonSchemaUse;
import io.tidewater.operators.format.internal.registry.Registry;
import io.tidewater.operators.format.internal.registry.RegistryHttp;
import java.io.Reader;
import org.apache.flink.util.function.SerializableSupplier;
import org.jspecify.annotations.Nullable;

/**
 * JSON as Confluent's JSON Schema serializer writes it: the id of a schema, in front or in a
 * header, and the text. No record is validated against its schema.
 */
public final class JsonSchemaEncoding implements Encoding {
  private static final long serialVersionUID = 1L;

  private final @Nullable SerializableSupplier<RegistryAccess> registry;
  private final JsonSchemaUse use;

  private JsonSchemaEncoding(
      @Nullable SerializableSupplier<RegistryAccess> registry, JsonSchemaUse use) {
    if (registry != null) {
      RegistryHttp.baseOf(registry.get());
    }
    this.registry = registry;
    this.use = use;
  }

  /** Passes over the id, and reads the text as plain JSON. */
  public static JsonSchemaEncoding withoutRegistry() {
    return new JsonSchemaEncoding(null, JsonSchemaUse.CONVERSIONS);
  }

  /**
   * For declared columns, and for keys. It converts the dates and decimals that Kafka Connect
   * wrote, and reads the records of any other schema as plain JSON.
   */
  public static JsonSchemaEncoding converting(SerializableSupplier<RegistryAccess> registry) {
    return new JsonSchemaEncoding(registry, JsonSchemaUse.CONVERSIONS);
  }

  /** Gives every payload the types of its schema, so that columns can follow them. */
  public static JsonSchemaEncoding typed(SerializableSupplier<RegistryAccess> registry) {
    return new JsonSchemaEncoding(registry, JsonSchemaUse.TYPES);
  }

  @Override
  public Reader newReader() {
    return new JsonSchemaReader(
        registry == null
            ? null
            : new Registry(new RegistryHttp(registry, RegistryHttp.TIMEOUT, System::nanoTime)),
        use,
        System::nanoTime);
  }
}
