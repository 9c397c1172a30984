package io.tidewater.operators.format.internal.recognition;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnknownFieldSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Tells Debezium's envelope in Protobuf from its bytes alone, where no schema is at hand. */
public final class ProtobufChanges {
  private static final int SOURCE = 3;
  private static final Set<String> OPERATIONS = Set.of("c", "u", "d", "r", "t");

  private ProtobufChanges() {}

  /** Whether the message has a {@code source} after its two rows, and then an operation. */
  public static boolean isOne(byte[] value, int start) {
    try {
      UnknownFieldSet envelope =
          UnknownFieldSet.parseFrom(ByteString.copyFrom(value, start, value.length - start));
      List<ByteString> sources = envelope.getField(SOURCE).getLengthDelimitedList();
      return sources.size() == 1
          && isSource(UnknownFieldSet.parseFrom(sources.get(0)))
          && hasOperation(envelope);
    } catch (InvalidProtocolBufferException e) {
      return false;
    }
  }

  /** Every connector begins with its version, its kind and its name. */
  private static boolean isSource(UnknownFieldSet source) {
    return IntStream.rangeClosed(1, 3)
        .allMatch(number -> source.getField(number).getLengthDelimitedList().size() == 1);
  }

  /** Its number depends on Debezium's version. */
  private static boolean hasOperation(UnknownFieldSet envelope) {
    return envelope.asMap().entrySet().stream()
        .filter(field -> field.getKey() > SOURCE)
        .flatMap(field -> field.getValue().getLengthDelimitedList().stream())
        .anyMatch(text -> text.size() == 1 && OPERATIONS.contains(text.toStringUtf8()));
  }
}
