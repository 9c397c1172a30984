package io.tidewater.operators.format.internal.protobuf;

import com.fasterxml.jackson.core.JsonToken;
import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Message;
import com.google.protobuf.UnknownFieldSet;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.format.internal.numbers.NamePaths;
import io.tidewater.operators.format.internal.redact.Blanks;
import io.tidewater.operators.format.internal.rows.NestedText;
import io.tidewater.operators.format.internal.text.StrictUtf8;
import io.tidewater.operators.format.internal.values.TypedPayloadBuilder;
import io.tidewater.operators.format.internal.values.ValueCursor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a message that is known to be sound without some of its fields. One that is required gets
 * a constant. Paths are those of the record's payload.
 */
final class ProtobufBlanks {
  private final StrictUtf8 utf8 = new StrictUtf8();

  private ProtobufBlanks() {}

  /** Keeps the bytes before {@code start}. */
  static byte[] apply(MessagePlan plan, byte[] bytes, int start, Blanks blanks)
      throws BadValueException {
    try {
      Message.Builder message =
          DynamicMessage.newBuilder(plan.descriptor).mergeFrom(bytes, start, bytes.length - start);
      return ByteString.copyFrom(bytes, 0, start)
          .concat(new ProtobufBlanks().message(plan, message.buildPartial(), blanks).toByteString())
          .toByteArray();
    } catch (IOException e) {
      throw new BadValueException("the data is malformed");
    }
  }

  private Message message(MessagePlan plan, Message original, Blanks blanks)
      throws IOException, BadValueException {
    if (blanks.isNothing()) {
      return original;
    }
    Message.Builder message = original.toBuilder();
    UnknownFieldSet.Builder unknown = original.getUnknownFields().toBuilder();
    for (FieldPlan field : plan.fields()) {
      Blanks inside =
          blanks.below(
              Stream.concat(field.names.stream(), Stream.of(field.descriptor.getName()))
                  .toArray(String[]::new));
      if (inside.isWhole()) {
        // A closed enum's unknown number is there.
        unknown.clearField(field.descriptor.getNumber());
      }
      if (!inside.isNothing()) {
        field(plan, field, original, inside, message);
      }
    }
    List<String> names = plan.fields().stream().flatMap(field -> field.names.stream()).toList();
    boolean mayHoldPrivate =
        blanks.isWhole() || new NamePaths(blanks.paths()).nameBeyond(names).isPresent();
    for (int number : original.getUnknownFields().asMap().keySet()) {
      if (mayHoldPrivate && plan.field(number) == null) {
        unknown.clearField(number);
      }
    }
    return message.setUnknownFields(unknown.build()).buildPartial();
  }

  private void field(
      MessagePlan owner, FieldPlan field, Message original, Blanks blanks, Message.Builder message)
      throws IOException, BadValueException {
    FieldDescriptor descriptor = field.descriptor;
    if (blanks.isWhole()
        && blanks.isMark()
        && !field.isRepeated
        && !field.value.type().isNested()) {
      mark(owner, field, blanks.mark(), message);
    } else if (blanks.sparesNothing() && !field.isRequired) {
      message.clearField(descriptor);
    } else if (field.isRepeated) {
      List<Object> items = new ArrayList<>();
      for (Object item : (List<?>) original.getField(descriptor)) {
        items.add(
            field.value.type() instanceof ColumnType.MapOf
                ? entry(field, (Message) item, blanks)
                : value(field, item, blanks));
      }
      message.setField(descriptor, items);
    } else if (original.hasField(descriptor) || field.isRequired) {
      message.setField(descriptor, value(field, original.getField(descriptor), blanks));
    }
  }

  private Message entry(FieldPlan map, Message entry, Blanks blanks)
      throws IOException, BadValueException {
    MessagePlan plan = Objects.requireNonNull(map.message);
    Blanks inside =
        blanks.below(Objects.requireNonNullElse(textOf(plan, plan.known(1), entry), ""));
    Message.Builder kept = entry.toBuilder();
    if (!inside.isNothing()) {
      field(plan, plan.known(2), entry, inside, kept);
    }
    return kept.buildPartial();
  }

  private Object value(FieldPlan field, Object value, Blanks blanks)
      throws IOException, BadValueException {
    if (value instanceof Message message) {
      MessagePlan plan = Objects.requireNonNull(field.message);
      boolean isOpaque =
          JsonMessages.includes(plan.descriptor) || WellKnownTypes.nameOf(plan.descriptor) != null;
      if (!isOpaque) {
        return message(plan, message, blanks);
      }
      boolean mayHoldFields =
          JsonMessages.includes(plan.descriptor)
              || message.getAllFields().values().stream().anyMatch(ProtobufBlanks::mayHoldFields);
      return blanks.isWhole() || mayHoldFields ? message.getDefaultInstanceForType() : message;
    }
    return blanks.isWhole()
        ? constant(field.descriptor, 0)
        : mayHoldFields(value) ? NestedText.WITHHELD : value;
  }

  private static boolean mayHoldFields(Object value) {
    return value instanceof String text && NestedText.mayHoldFields(text);
  }

  /** A mark keeps its text if that is the one looked for, and must not come by it otherwise. */
  private void mark(MessagePlan owner, FieldPlan field, String mark, Message.Builder message)
      throws IOException, BadValueException {
    if (mark.equals(textOf(owner, field, message.buildPartial()))) {
      return;
    }
    if (field.isRequired) {
      message.setField(field.descriptor, constant(field.descriptor, 0));
    } else {
      message.clearField(field.descriptor);
    }
    if (mark.equals(textOf(owner, field, message.buildPartial()))) {
      message.setField(field.descriptor, constant(field.descriptor, 1));
    }
  }

  /**
   * The text that a payload has for a field that is no list, map or struct; null if it has none.
   */
  private @Nullable String textOf(MessagePlan owner, FieldPlan field, Message message)
      throws IOException, BadValueException {
    Object[] parsed = new WireParser(message.toByteArray(), 0, utf8).parse(owner);
    TypedPayloadBuilder value = new TypedPayloadBuilder();
    field.writeOrDefault(parsed[field.slot], value);
    ValueCursor scalar = value.build(null, null).open();
    return scalar.next() == JsonToken.VALUE_NULL ? null : scalar.text();
  }

  /** The first or the second value of a field's type. */
  private static Object constant(FieldDescriptor field, int which) {
    return switch (field.getJavaType()) {
      case INT -> which;
      case LONG -> (long) which;
      case FLOAT -> (float) which;
      case DOUBLE -> (double) which;
      case BOOLEAN -> which == 1;
      case STRING -> "-".repeat(which);
      case BYTE_STRING -> ByteString.copyFrom(new byte[which]);
      case ENUM ->
          field
              .getEnumType()
              .getValues()
              .get(Math.min(which, field.getEnumType().getValues().size() - 1));
      case MESSAGE -> {
        Message.Builder message = DynamicMessage.newBuilder(field.getMessageType());
        field.getMessageType().getFields().stream()
            .limit(which)
            .filter(
                first ->
                    first.getJavaType() != FieldDescriptor.JavaType.MESSAGE && !first.isRepeated())
            .forEach(first -> message.setField(first, constant(first, which)));
        yield message.buildPartial();
      }
    };
  }
}
