package io.tidewater.operators.format.internal.protobuf;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import io.tidewater.operators.format.internal.numbers.NumberedField;
import io.tidewater.operators.format.internal.proto.ProtoException;
import io.tidewater.operators.format.internal.proto.ProtoLinker;
import io.tidewater.operators.format.internal.proto.ProtoSchema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The message that a record was written as. */
public record WrittenMessage(ProtoSchema schema, Descriptor descriptor) {
  /**
   * Beyond the shallowest so many, fields go by their names alone. A table's metadata must stay
   * small.
   */
  private static final int MAX_NUMBERED_FIELDS = 5_000;

  /**
   * The message of this full name, in a file or one of its imports.
   *
   * @throws IllegalArgumentException if the file has a fault, or lacks the message
   */
  public static WrittenMessage in(
      String file, String text, Map<String, String> imports, String message) {
    try {
      ProtoSchema schema = ProtoLinker.link(file, text, imports::get);
      Descriptor descriptor = schema.messages().get(message);
      if (descriptor == null) {
        throw new IllegalArgumentException(file + " has no message " + message);
      }
      return new WrittenMessage(schema, descriptor);
    } catch (ProtoException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  /** Whether its fields may keep their numbers from one version to the next. */
  public boolean hasLastingNumbers() {
    return !ConverterMessages.describes(descriptor) && nameOfKnown(descriptor) == null;
  }

  /** Its fields by number, down to where a message is met again inside itself. */
  public List<NumberedField> numbered() {
    List<NumberedField> deepest = List.of();
    for (int levels = 1; levels <= WireParser.MAX_DEPTH; levels++) {
      int[] left = {MAX_NUMBERED_FIELDS};
      List<NumberedField> fields = numbered(descriptor, new HashSet<>(), levels, left);
      if (levels > 1 && (left[0] < 0 || fields.equals(deepest))) {
        break;
      }
      deepest = fields;
    }
    return deepest;
  }

  /** Whether a path of names leads to a field, or into a map or JSON that may have it. */
  public boolean has(List<String> path) {
    Descriptor message = descriptor;
    for (String name : path) {
      FieldDescriptor field =
          message == null
              ? null
              : message.getFields().stream()
                  .filter(each -> each.getName().equalsIgnoreCase(name))
                  .findFirst()
                  .orElse(null);
      if (field == null || field.isMapField()) {
        return field != null;
      }
      message =
          field.getJavaType() == FieldDescriptor.JavaType.MESSAGE ? field.getMessageType() : null;
    }
    return true;
  }

  private static List<NumberedField> numbered(
      Descriptor message, Set<Descriptor> enclosing, int levels, int[] left) {
    if (levels == 0 || left[0] < 0 || nameOfKnown(message) != null || !enclosing.add(message)) {
      return List.of();
    }
    List<NumberedField> fields = new ArrayList<>();
    for (FieldDescriptor field : message.getFields()) {
      left[0]--;
      FieldDescriptor key = field.isMapField() ? field.getMessageType().findFieldByNumber(1) : null;
      FieldDescriptor value =
          field.isMapField() ? field.getMessageType().findFieldByNumber(2) : null;
      FieldDescriptor held = key == null || value == null ? field : value;
      String type =
          key != null && value != null
              ? "map<" + typeOf(key) + ", " + typeOf(value) + ">"
              : (field.isRepeated() ? "repeated " : "") + typeOf(field);
      fields.add(
          new NumberedField(
              field.getNumber(),
              type,
              List.of(field.getName()),
              held.getJavaType() == FieldDescriptor.JavaType.MESSAGE
                  ? numbered(held.getMessageType(), enclosing, levels - 1, left)
                  : List.of()));
    }
    enclosing.remove(message);
    return fields;
  }

  private static String typeOf(FieldDescriptor field) {
    String known =
        field.getJavaType() == FieldDescriptor.JavaType.MESSAGE
            ? nameOfKnown(field.getMessageType())
            : null;
    return known != null ? known : field.getType().name().toLowerCase(Locale.ROOT);
  }

  private static @Nullable String nameOfKnown(Descriptor message) {
    return JsonMessages.includes(message) ? message.getFullName() : WellKnownTypes.nameOf(message);
  }
}
