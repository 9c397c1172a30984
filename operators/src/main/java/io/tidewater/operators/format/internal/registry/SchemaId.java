package io.tidewater.operators.format.internal.registry;

import io.tidewater.operators.decode.BadValueException;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What names a writer's schema: a number, which holds only within one context of the registry, or
 * else a GUID.
 */
public record SchemaId(int number, @Nullable UUID guid) {
  private static final int WITH_NUMBER = 1 + Integer.BYTES;
  private static final int WITH_GUID = 1 + 2 * Long.BYTES;

  /** Reads the id that the bytes begin with. */
  public static SchemaId of(byte[] bytes) throws BadValueException {
    if (bytes.length >= WITH_GUID && bytes[0] == 1) {
      ByteBuffer buffer = ByteBuffer.wrap(bytes, 1, WITH_GUID - 1);
      return new SchemaId(0, new UUID(buffer.getLong(), buffer.getLong()));
    }
    if (bytes.length > 0 && bytes[0] != 0) {
      throw notAvro(
          "its first byte is not the magic 0"
              + (bytes[0] == '{' ? "; for JSON, change source.format or source.key-format" : ""));
    }
    if (bytes.length < WITH_NUMBER) {
      throw notAvro("it is too short to hold a schema id");
    }
    int number = ByteBuffer.wrap(bytes).getInt(1);
    if (number < 0) {
      throw notAvro("its schema id is negative");
    }
    return new SchemaId(number, null);
  }

  /** How many bytes it takes. */
  public int length() {
    return guid == null ? WITH_NUMBER : WITH_GUID;
  }

  @Override
  public String toString() {
    return guid == null ? Integer.toString(number) : guid.toString();
  }

  private static BadValueException notAvro(String why) {
    return new BadValueException("expected Avro in the Confluent wire format, but " + why);
  }
}
