package io.tidewater.operators.format.internal.avro;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RecordLimits;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.avro.CompiledSchemas.Use;
import io.tidewater.operators.format.internal.redact.Blanker;
import io.tidewater.operators.format.internal.redact.Blanks;
import io.tidewater.operators.format.internal.registry.Registry;
import io.tidewater.operators.format.internal.registry.SchemaFrame;
import io.tidewater.operators.format.internal.registry.SchemaId;
import io.tidewater.operators.format.internal.registry.SchemaRole;
import io.tidewater.operators.format.internal.registry.SchemaType;
import io.tidewater.operators.format.internal.text.StrictUtf8;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes the Confluent wire format apart. */
public final class AvroReader implements Encoding.Reader, Blanker {
  private final CompiledSchemas schemas;
  private final StrictUtf8 utf8 = new StrictUtf8();

  /** Takes the subjects whose latest versions give defaults and aliases; none for keys. */
  public AvroReader(Registry registry, List<String> subjects, NewerFields newer) {
    this(new CompiledSchemas(registry, subjects, newer, System::nanoTime));
  }

  AvroReader(CompiledSchemas schemas) {
    this.schemas = schemas;
  }

  @Override
  public Payload read(byte[] bytes) throws BadValueException, UnavailableException {
    return read(bytes, null, SchemaRole.VALUE);
  }

  private Payload read(byte[] bytes, @Nullable KafkaRecord record, SchemaRole part)
      throws BadValueException, UnavailableException {
    RecordLimits.requireRecordSize(bytes);
    SchemaFrame frame = SchemaFrame.of(SchemaType.AVRO, bytes, record, part);
    SchemaId id = frame.id();
    String topic = record == null ? null : record.topic();
    try {
      return schemas.of(new Use(id, topic, part)).read(new AvroDatum(bytes, frame.start(), utf8));
    } catch (BadValueException e) {
      throw e.at("Avro schema " + id);
    }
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
  public byte[] blank(byte[] bytes, KafkaRecord record, Piece part, Blanks blanks)
      throws BadValueException, UnavailableException {
    SchemaRole role = part == Piece.KEY ? SchemaRole.KEY : SchemaRole.VALUE;
    SchemaFrame frame = SchemaFrame.of(SchemaType.AVRO, bytes, record, role);
    var out = new ByteArrayOutputStream();
    out.write(bytes, 0, frame.start());
    try {
      schemas.blank(
          new Use(frame.id(), record.topic(), role),
          new AvroDatum(bytes, frame.start(), utf8),
          blanks,
          out);
    } catch (IOException e) {
      throw new BadValueException("the data is malformed");
    }
    return out.toByteArray();
  }
}
