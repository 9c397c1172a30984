package io.tidewater.operators.format.internal.protobuf;

import com.google.protobuf.ByteString;
import com.google.protobuf.DescriptorProtos.DescriptorProto;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto.Label;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.DescriptorValidationException;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Message;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/** A random schema, as text and apart from that as a descriptor, and random messages of it. */
final class RandomMessages {
  private static final int MESSAGES = 3;
  private static final List<String> KEYS =
      List.of(
          "string",
          "bool",
          "int32",
          "sint32",
          "uint32",
          "fixed32",
          "sfixed32",
          "int64",
          "sint64",
          "uint64",
          "fixed64",
          "sfixed64");
  private static final List<String> OTHERS = List.of("bytes", "float", "double", "E");
  private static final long[] EDGES = {
    0, 1, -1, Integer.MAX_VALUE, Integer.MIN_VALUE, Long.MAX_VALUE, Long.MIN_VALUE
  };

  final String text;
  final Descriptor top;
  private final Random random;
  private final boolean isProto3;

  RandomMessages(Random random, boolean isProto3) throws DescriptorValidationException {
    this.random = random;
    this.isProto3 = isProto3;
    String syntax = isProto3 ? "proto3" : "proto2";
    var file = FileDescriptorProto.newBuilder().setName("random.proto").setSyntax(syntax);
    var symbols = file.addEnumTypeBuilder().setName("E");
    symbols.addValueBuilder().setName("NONE").setNumber(0);
    symbols.addValueBuilder().setName("MINUS").setNumber(-5);
    StringBuilder lines =
        new StringBuilder("syntax = '" + syntax + "'; enum E { NONE = 0; MINUS = -5; }\n");
    for (int i = 0; i < MESSAGES; i++) {
      declare(file.addMessageTypeBuilder().setName("M" + i), lines);
    }
    this.text = lines.toString();
    this.top =
        FileDescriptor.buildFrom(file.build(), new FileDescriptor[0]).findMessageTypeByName("M0");
  }

  Message next() {
    return message(top, 3);
  }

  private void declare(DescriptorProto.Builder message, StringBuilder lines) {
    lines.append("message ").append(message.getName()).append(" {\n oneof choice {\n");
    message.addOneofDeclBuilder().setName("choice");
    int number = 0;
    for (int i = 0; i < random.nextInt(4, 10); i++) {
      number += random.nextInt(8) == 0 ? random.nextInt(1, 2000) : 1;
      String type = type();
      FieldDescriptorProto.Builder field = field("f" + i, number, type);
      int kind = i < 2 ? -1 : random.nextInt(5);
      String options = "";
      if (kind == -1) {
        field.setOneofIndex(0);
      } else if (kind == 0) {
        String key = KEYS.get(random.nextInt(KEYS.size()));
        message
            .addNestedTypeBuilder()
            .setName("F" + i + "Entry")
            .addField(field("key", 1, key))
            .addField(field("value", 2, type))
            .getOptionsBuilder()
            .setMapEntry(true);
        field = field("f" + i, number, "F" + i + "Entry").setLabel(Label.LABEL_REPEATED);
        type = "map<" + key + ", " + type + ">";
      } else if (kind == 1) {
        if (!type.matches("string|bytes|M.") && random.nextBoolean()) {
          field.getOptionsBuilder().setPacked(!isProto3);
          options = " [packed = " + !isProto3 + "]";
        }
        field.setLabel(Label.LABEL_REPEATED);
        type = "repeated " + type;
      } else if (kind == 2 || !isProto3) {
        if (isProto3) {
          field.setProto3Optional(true).setOneofIndex(message.getOneofDeclCount());
          message.addOneofDeclBuilder().setName("_f" + i);
        }
        type = "optional " + type;
      }
      message.addField(field);
      lines.append("  %s f%d = %d%s;%s\n".formatted(type, i, number, options, i == 1 ? " }" : ""));
    }
    lines.append("}\n");
  }

  private String type() {
    return switch (random.nextInt(4)) {
      case 0 -> "M" + random.nextInt(MESSAGES);
      case 1 -> OTHERS.get(random.nextInt(OTHERS.size()));
      default -> KEYS.get(random.nextInt(KEYS.size()));
    };
  }

  private static FieldDescriptorProto.Builder field(String name, int number, String type) {
    var field =
        FieldDescriptorProto.newBuilder()
            .setName(name)
            .setNumber(number)
            .setLabel(Label.LABEL_OPTIONAL);
    return Character.isUpperCase(type.charAt(0))
        ? field.setTypeName(type)
        : field.setType(FieldDescriptorProto.Type.valueOf("TYPE_" + type.toUpperCase(Locale.ROOT)));
  }

  private Message message(Descriptor type, int depth) {
    Message.Builder message = DynamicMessage.newBuilder(type);
    for (FieldDescriptor field : depth <= 0 ? List.<FieldDescriptor>of() : type.getFields()) {
      for (int left = random.nextInt(3); left > 0; left--) {
        if (field.isRepeated()) {
          message.addRepeatedField(field, value(field, field.isMapField() ? depth + 1 : depth));
        } else {
          message.setField(field, value(field, depth));
        }
      }
    }
    return message.build();
  }

  private Object value(FieldDescriptor field, int depth) {
    long bits = random.nextBoolean() ? EDGES[random.nextInt(EDGES.length)] : random.nextLong();
    return switch (field.getJavaType()) {
      case INT -> (int) bits;
      case LONG -> bits;
      case FLOAT -> Float.intBitsToFloat((int) bits);
      case DOUBLE -> Double.longBitsToDouble(bits);
      case BOOLEAN -> (bits & 1) == 1;
      case STRING -> List.of("", "plain", "Troms\u00f8 \"\uD83C\uDF0A\"\n").get(random.nextInt(3));
      case BYTE_STRING -> ByteString.copyFrom(BigInteger.valueOf(bits).toByteArray()).substring(1);
      case ENUM ->
          field
              .getEnumType()
              .findValueByNumberCreatingIfUnknown(
                  List.of(0, -5, isProto3 ? 77 : 0).get(random.nextInt(3)));
      case MESSAGE -> message(field.getMessageType(), depth - 1);
    };
  }
}
