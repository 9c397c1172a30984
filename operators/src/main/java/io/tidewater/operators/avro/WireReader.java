package io.tidewater.operators.avro;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.Limits;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.decode.Utf8;
import java.nio.ByteBuffer;

/** Takes the Confluent wire format apart. */
final class WireReader implements Encoding.Reader {
  private static final int HEADER_BYTES = 1 + Integer.BYTES;

  private final Transcoders transcoders;
  private final Utf8 utf8 = new Utf8();

  WireReader(Transcoders transcoders) {
    this.transcoders = transcoders;
  }

  @Override
  public Payload read(byte[] bytes) throws BadValueException, UnavailableException {
    Limits.requireRecordSize(bytes);
    int id = schemaId(bytes);
    try {
      return transcoders.of(id).read(new Datum(bytes, HEADER_BYTES, utf8));
    } catch (BadValueException e) {
      throw e.at("Avro schema " + id);
    }
  }

  private static int schemaId(byte[] bytes) throws BadValueException {
    if (bytes.length > 0 && bytes[0] != 0) {
      throw notAvro(
          "its first byte is not the magic 0"
              + (bytes[0] == '{' ? "; for JSON, change source.format or source.key-format" : ""));
    }
    if (bytes.length < HEADER_BYTES) {
      throw notAvro("it is too short to hold a schema id");
    }
    int id = ByteBuffer.wrap(bytes).getInt(1);
    if (id < 0) {
      throw notAvro("its schema id is negative");
    }
    return id;
  }

  private static BadValueException notAvro(String why) {
    return new BadValueException("expected Avro in the Confluent wire format, but " + why);
  }
}
