package io.tidewater.operators.format.internal.protobuf;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells the messages that Kafka Connect's converter has made. It numbers fields by their position,
 * so only their names say what they are. And they are whole rows, in which an unset field is null.
 */
final class ConverterMessages {
  /** Debezium's names, after its server, schema and table. A user's message may have one too. */
  private static final Pattern NAMESAKE = Pattern.compile("(\\w+\\.){3,}(Value|Key)");

  /** The converter's name for a struct without one. */
  private static final Pattern UNNAMED = Pattern.compile("ConnectDefault\\d+");

  private static final Set<String> FROM_ONE = Set.of("lsn", "event_serial_no");

  private ConverterMessages() {}

  /** Whether more than its name says so. An envelope is known by its fields. */
  static boolean describes(Descriptor message) {
    return rowOfEnvelope(message) != null
        || UNNAMED.matcher(message.getFullName()).matches()
        || message.findFieldByName("__deleted") != null
        || message.findFieldByName("__op") != null;
  }

  /** Whether nothing but its name suggests that the converter has made it. */
  static boolean isNamesake(Descriptor message) {
    return NAMESAKE.matcher(message.getFullName()).matches() && !describes(message);
  }

  /** The message of a change's row, if this is Debezium's envelope. */
  static @Nullable Descriptor rowOfEnvelope(Descriptor message) {
    FieldDescriptor after = message.findFieldByName("after");
    boolean isEnvelope =
        after != null
            && after.getJavaType() == FieldDescriptor.JavaType.MESSAGE
            && Stream.of("op", "source", "before")
                .allMatch(name -> message.findFieldByName(name) != null);
    return isEnvelope ? Objects.requireNonNull(after).getMessageType() : null;
  }

  /** The converter writes a map as a list of such messages. */
  static boolean isMapEntry(Descriptor message) {
    return message.getName().endsWith("Entry")
        && message.getFields().stream()
            .map(field -> field.getName() + field.getNumber())
            .toList()
            .equals(List.of("key1", "value2"));
  }

  /** Whether a field of a change's {@code source} is zero only where the connector had null. */
  static boolean isNeverZeroInSource(FieldDescriptor field) {
    return field.getType() == FieldDescriptor.Type.STRING || FROM_ONE.contains(field.getName());
  }
}
