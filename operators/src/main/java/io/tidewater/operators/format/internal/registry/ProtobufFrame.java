package io.tidewater.operators.format.internal.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.KafkaRecord;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.utils.ByteUtils;
import org.jspecify.annotations.Nullable;

/**
 * A {@link SchemaFrame}, and which message of the schema was written. Confluent's serializers put a
 * list of indexes after the id, wherever that is. Apicurio's give the name in a header.
 *
 * @param indexes the message's place among the file's, and then among those nested in it; empty if
 *     it has a name
 * @param name without the package, or the messages around it; null if it has indexes
 * @param start where the message's own bytes begin
 */
public record ProtobufFrame(SchemaId id, List<Integer> indexes, @Nullable String name, int start) {
  private static final List<Integer> FIRST = List.of(0);
  private static final int MAX_INDEXES = 100;

  /** The tag of field 1 with a length, which holds the name in Apicurio's reference. */
  private static final int NAME_TAG = 0x0A;

  /** As {@link SchemaFrame#of}. */
  public static ProtobufFrame of(byte[] bytes, @Nullable KafkaRecord record, SchemaRole role)
      throws BadValueException {
    SchemaFrame frame = SchemaFrame.of(SchemaType.PROTOBUF, bytes, record, role);
    SchemaId id = frame.id();
    if (record == null || frame.start() > 0) {
      ByteBuffer rest = ByteBuffer.wrap(bytes).position(frame.start());
      return new ProtobufFrame(id, indexes(rest), null, rest.position());
    }
    if (id.isApicurios()) {
      byte[] name = SchemaFrame.valueOf(record, role.messageHeader);
      return name == null
          ? new ProtobufFrame(id, FIRST, null, 0)
          : new ProtobufFrame(id, List.of(), new String(name, UTF_8), referenceLength(bytes, name));
    }
    ByteBuffer rest =
        ByteBuffer.wrap(Objects.requireNonNull(SchemaFrame.valueOf(record, role.confluentHeader)))
            .position(SchemaFrame.lengthOf(id));
    return new ProtobufFrame(id, rest.hasRemaining() ? indexes(rest) : FIRST, null, 0);
  }

  /** A count and the indexes, as zigzag varints. A count of 0 stands for the first message. */
  private static List<Integer> indexes(ByteBuffer bytes) throws BadValueException {
    int count = next(bytes);
    if (count == 0) {
      return FIRST;
    }
    if (count > MAX_INDEXES) {
      throw malformed();
    }
    Integer[] indexes = new Integer[count];
    for (int i = 0; i < count; i++) {
      indexes[i] = next(bytes);
    }
    return List.of(indexes);
  }

  private static int next(ByteBuffer bytes) throws BadValueException {
    try {
      int number = ByteUtils.readVarint(bytes);
      if (number < 0) {
        throw malformed();
      }
      return number;
    } catch (BufferUnderflowException | IllegalArgumentException e) {
      throw malformed();
    }
  }

  /** Apicurio 3 repeats the name before the message, in a small one of its own. 2 does not. */
  private static int referenceLength(byte[] bytes, byte[] name) {
    int size = 1 + ByteUtils.sizeOfUnsignedVarint(name.length) + name.length;
    ByteBuffer reference = ByteBuffer.allocate(ByteUtils.sizeOfUnsignedVarint(size) + size);
    ByteUtils.writeUnsignedVarint(size, reference);
    reference.put((byte) NAME_TAG);
    ByteUtils.writeUnsignedVarint(name.length, reference);
    int length = reference.put(name).position();
    return bytes.length >= length && Arrays.equals(reference.array(), 0, length, bytes, 0, length)
        ? length
        : 0;
  }

  private static BadValueException malformed() {
    return new BadValueException(
        "expected Protobuf in the Confluent wire format, but no message indexes follow its schema id");
  }
}
