package io.tidewater.operators.format.internal.registry;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.KafkaRecord;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.UUID;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Which schema a key or a value has, and where its data begins.
 *
 * <p>Confluent's serializers write a zero byte and a number of 4 bytes, or a byte of one and a GUID
 * of 16. That stands before the data, or alone in a header. Apicurio's write a number of 8 bytes in
 * a header. All numbers are big-endian. For what follows in Protobuf, see {@link ProtobufFrame}.
 *
 * @param start 0 if the id is in a header
 */
public record SchemaFrame(SchemaId id, int start) {
  private static final int WITH_NUMBER = 1 + Integer.BYTES;
  private static final int WITH_GUID = 1 + 2 * Long.BYTES;
  private static final byte[] BINARY = "BINARY".getBytes(US_ASCII);

  /**
   * Reads the id from the record's headers, or else from the bytes.
   *
   * @param record null for bytes that come without one
   */
  public static SchemaFrame of(
      SchemaType type, byte[] bytes, @Nullable KafkaRecord record, SchemaRole role)
      throws BadValueException {
    // A program that copies headers may have left an old id beside a new prefix. Only in Avro can
    // the data itself begin as a prefix does.
    SchemaId named =
        record == null || (type != SchemaType.AVRO && hasPrefix(bytes))
            ? null
            : inHeaders(type, record, role);
    if (named != null) {
      return new SchemaFrame(named, 0);
    }
    try {
      SchemaId id = idAtStart(bytes);
      return new SchemaFrame(id, lengthOf(id));
    } catch (BadValueException e) {
      throw new BadValueException(
          "expected "
              + type.label()
              + " in the Confluent wire format, but "
              + e.reason()
              + (bytes.length > 0 && bytes[0] == '{'
                  ? "; for JSON, change source.format or source.key-format"
                  : ""));
    }
  }

  /** Whether the bytes begin as an id does, which neither JSON nor Protobuf can. */
  public static boolean hasPrefix(byte[] bytes) {
    return bytes.length > 0 && (bytes[0] == 0 || bytes[0] == 1);
  }

  /** Whether a header names the schema of this part of the record, rightly or not. */
  public static boolean isInHeaders(KafkaRecord record, SchemaRole role) {
    return valueOf(record, role.confluentHeader) != null
        || valueOf(record, role.globalIdHeader) != null
        || valueOf(record, role.contentIdHeader) != null;
  }

  private static @Nullable SchemaId inHeaders(SchemaType type, KafkaRecord record, SchemaRole role)
      throws BadValueException {
    if (record.headers().isEmpty()) {
      return null;
    }
    byte[] confluent = valueOf(record, role.confluentHeader);
    if (confluent != null) {
      try {
        return idAtStart(confluent);
      } catch (BadValueException e) {
        throw e.at("the header " + role.confluentHeader);
      }
    }
    SchemaId id = apicurios(record, role.contentIdHeader, SchemaId.Kind.APICURIO_CONTENT);
    if (id == null) {
      id = apicurios(record, role.globalIdHeader, SchemaId.Kind.APICURIO_GLOBAL);
    }
    byte[] encoding = valueOf(record, role.encodingHeader);
    if (id != null
        && type == SchemaType.AVRO
        && encoding != null
        && !Arrays.equals(encoding, BINARY)) {
      throw new BadValueException(
          "the header " + role.encodingHeader + " is not BINARY, and only binary Avro can be read");
    }
    return id;
  }

  private static @Nullable SchemaId apicurios(KafkaRecord record, String header, SchemaId.Kind kind)
      throws BadValueException {
    byte[] bytes = valueOf(record, header);
    if (bytes == null) {
      return null;
    }
    if (bytes.length != Long.BYTES || bytes[0] < 0) {
      throw new BadValueException("the header " + header + " is not an id of 8 bytes");
    }
    return new SchemaId(kind, ByteBuffer.wrap(bytes).getLong(), null);
  }

  private static SchemaId idAtStart(byte[] bytes) throws BadValueException {
    if (bytes.length >= WITH_GUID && bytes[0] == 1) {
      ByteBuffer buffer = ByteBuffer.wrap(bytes, 1, WITH_GUID - 1);
      return new SchemaId(SchemaId.Kind.GUID, 0, new UUID(buffer.getLong(), buffer.getLong()));
    }
    if (bytes.length > 0 && bytes[0] != 0) {
      throw new BadValueException("its first byte is not the magic 0");
    }
    if (bytes.length < WITH_NUMBER) {
      throw new BadValueException("it is too short to hold a schema id");
    }
    int number = ByteBuffer.wrap(bytes).getInt(1);
    if (number < 0) {
      throw new BadValueException("its schema id is negative");
    }
    return SchemaId.of(number);
  }

  /** How many bytes one of Confluent's ids takes. */
  static int lengthOf(SchemaId id) {
    return id.guid() == null ? WITH_NUMBER : WITH_GUID;
  }

  static byte @Nullable [] valueOf(KafkaRecord record, String name) {
    Header header = record.lastHeader(name);
    return header == null ? null : header.value();
  }
}
