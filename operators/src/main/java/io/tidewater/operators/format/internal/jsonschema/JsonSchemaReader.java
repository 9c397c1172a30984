package io.tidewater.operators.format.internal.jsonschema;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RecordLimits;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.redact.FramedJson;
import io.tidewater.operators.format.internal.registry.Registry;
import io.tidewater.operators.format.internal.registry.SchemaFrame;
import io.tidewater.operators.format.internal.registry.SchemaRole;
import io.tidewater.operators.format.internal.registry.SchemaType;
import io.tidewater.operators.format.internal.values.JsonPayload;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Takes JSON out of its frame, and reads it by its schema if there is a registry. */
public final class JsonSchemaReader implements Encoding.Reader, FramedJson {
  private final @Nullable JsonSchemas schemas;
  private final ShapedValueReader values = new ShapedValueReader();

  public JsonSchemaReader(@Nullable Registry registry, JsonSchemaUse use, LongSupplier nanos) {
    this.schemas = registry == null ? null : new JsonSchemas(registry, use, nanos);
  }

  @Override
  public Payload read(byte[] bytes) throws BadValueException, UnavailableException {
    return read(bytes, null, SchemaRole.VALUE);
  }

  @Override
  public Payload readValue(byte[] value, KafkaRecord record)
      throws BadValueException, UnavailableException {
    return read(value, record, SchemaRole.VALUE);
  }

  @Override
  public Payload readKey(byte[] key, KafkaRecord record)
      throws BadValueException, UnavailableException {
    return read(key, record, SchemaRole.KEY);
  }

  @Override
  public JsonPayload skimValue(byte[] value, KafkaRecord record) throws BadValueException {
    return textOf(value, frameOf(value, record, SchemaRole.VALUE));
  }

  @Override
  public JsonPayload skimKey(byte[] key, KafkaRecord record) throws BadValueException {
    return textOf(key, frameOf(key, record, SchemaRole.KEY));
  }

  private Payload read(byte[] bytes, @Nullable KafkaRecord record, SchemaRole role)
      throws BadValueException, UnavailableException {
    SchemaFrame frame = frameOf(bytes, record, role);
    JsonPayload text = textOf(bytes, frame);
    if (schemas == null) {
      return text;
    }
    RecordShape shape;
    try {
      shape = schemas.of(frame.id(), record == null ? null : record.topic(), role).orElse(null);
    } catch (BadValueException e) {
      throw e.at("JSON schema " + frame.id());
    }
    return shape == null ? text : values.read(text, shape);
  }

  private static SchemaFrame frameOf(byte[] bytes, @Nullable KafkaRecord record, SchemaRole role)
      throws BadValueException {
    RecordLimits.requireRecordSize(bytes);
    return SchemaFrame.of(SchemaType.JSON, bytes, record, role);
  }

  private static JsonPayload textOf(byte[] bytes, SchemaFrame frame) {
    return new JsonPayload(bytes, frame.start(), bytes.length, null);
  }
}
