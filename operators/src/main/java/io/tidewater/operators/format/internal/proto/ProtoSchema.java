package io.tidewater.operators.format.internal.proto;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A {@code .proto} file, linked with its imports.
 *
 * @param parameters what {@code confluent.field_meta} says, by the full names of fields
 */
public record ProtoSchema(FileDescriptor file, Map<String, Map<String, String>> parameters) {
  /** The message that Confluent's indexes lead to: each counts the messages in the one before. */
  public @Nullable Descriptor messageAt(List<Integer> indexes) {
    Descriptor found = null;
    for (int index : indexes) {
      List<Descriptor> level = found == null ? file.getMessageTypes() : found.getNestedTypes();
      if (index < 0 || index >= level.size()) {
        return null;
      }
      found = level.get(index);
    }
    return found == null || found.getOptions().getMapEntry() ? null : found;
  }

  /** The messages of the file and of those that it imports, by their full names. */
  public Map<String, Descriptor> messages() {
    Map<String, Descriptor> messages = new LinkedHashMap<>();
    collect(file.getMessageTypes(), messages);
    file.getDependencies().forEach(imported -> collect(imported.getMessageTypes(), messages));
    return messages;
  }

  public Map<String, String> parametersOf(FieldDescriptor field) {
    return parameters.getOrDefault(field.getFullName(), Map.of());
  }

  private static void collect(List<Descriptor> level, Map<String, Descriptor> messages) {
    for (Descriptor message : level) {
      if (!message.getOptions().getMapEntry()) {
        messages.put(message.getFullName(), message);
        collect(message.getNestedTypes(), messages);
      }
    }
  }
}
