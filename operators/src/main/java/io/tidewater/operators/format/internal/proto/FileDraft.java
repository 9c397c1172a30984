package io.tidewater.operators.format.internal.proto;

import com.google.protobuf.DescriptorProtos.DescriptorProto;
import com.google.protobuf.DescriptorProtos.EnumDescriptorProto;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto.Label;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.squareup.wire.Syntax;
import com.squareup.wire.schema.Field;
import com.squareup.wire.schema.Location;
import com.squareup.wire.schema.internal.parser.EnumElement;
import com.squareup.wire.schema.internal.parser.FieldElement;
import com.squareup.wire.schema.internal.parser.GroupElement;
import com.squareup.wire.schema.internal.parser.MessageElement;
import com.squareup.wire.schema.internal.parser.OneOfElement;
import com.squareup.wire.schema.internal.parser.ProtoFileElement;
import com.squareup.wire.schema.internal.parser.TypeElement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Writes what Wire has parsed in the form that Google's library links. It leaves out all that does
 * not bear on reading: services, extensions, defaults and most options.
 */
final class FileDraft {
  private static final Pattern MAP = Pattern.compile("map<([^,]+), (.+)>");
  private static final Pattern MAP_KEY =
      Pattern.compile("string|bool|[us]?int(32|64)|s?fixed(32|64)");
  private static final Pattern SCALAR = Pattern.compile(MAP_KEY.pattern() + "|bytes|float|double");

  private record Declared(Location at, FieldDescriptorProto.Builder field) {}

  private final String name;
  private final ProtoFileElement parsed;
  private final boolean isProto3;
  private final Map<String, Map<String, String>> parameters;
  private final Map<String, Integer> lines = new HashMap<>();

  /** Adds the parameters of its fields to those given. */
  FileDraft(String name, ProtoFileElement parsed, Map<String, Map<String, String>> parameters) {
    this.name = name;
    this.parsed = parsed;
    this.isProto3 = parsed.getSyntax() == Syntax.PROTO_3;
    this.parameters = parameters;
  }

  /** Without the imports. */
  FileDescriptorProto.Builder build() throws ProtoException {
    var file =
        FileDescriptorProto.newBuilder().setName(name).setSyntax(isProto3 ? "proto3" : "proto2");
    String scope = "";
    if (parsed.getPackageName() != null) {
      file.setPackage(parsed.getPackageName());
      scope = parsed.getPackageName() + ".";
    }
    for (TypeElement type : parsed.getTypes()) {
      if (type instanceof MessageElement message) {
        file.addMessageType(message(message, scope));
      } else {
        file.addEnumType(enumeration((EnumElement) type, scope));
      }
    }
    return file;
  }

  /** The line that declares this full name, or 0. */
  int lineOf(String symbol) {
    return lines.getOrDefault(symbol, 0);
  }

  private DescriptorProto.Builder message(MessageElement element, String outer)
      throws ProtoException {
    var message = DescriptorProto.newBuilder().setName(element.getName());
    String scope = outer + element.getName() + ".";
    lines.put(outer + element.getName(), element.getLocation().getLine());
    // A registry prints a map as a list of such messages.
    if (element.getOptions().stream()
        .anyMatch(
            option ->
                option.getName().equals("map_entry")
                    && "true".equals(option.getValue().toString()))) {
      message.getOptionsBuilder().setMapEntry(true);
    }
    // Confluent's indexes count only these, so the messages of maps and groups come after them.
    for (TypeElement type : element.getNestedTypes()) {
      if (type instanceof MessageElement nested) {
        message.addNestedType(message(nested, scope));
      } else {
        message.addEnumType(enumeration((EnumElement) type, scope));
      }
    }
    List<Declared> fields = declared(element.getFields(), element.getGroups(), message, scope);
    for (OneOfElement oneof : element.getOneOfs()) {
      lines.put(scope + oneof.getName(), oneof.getLocation().getLine());
      for (Declared member : declared(oneof.getFields(), oneof.getGroups(), message, scope)) {
        member.field().setOneofIndex(message.getOneofDeclCount());
        fields.add(member);
      }
      message.addOneofDeclBuilder().setName(oneof.getName());
    }
    return withFields(message, fields);
  }

  private static DescriptorProto.Builder withFields(
      DescriptorProto.Builder message, List<Declared> fields) {
    fields.sort(
        Comparator.<Declared>comparingInt(each -> each.at().getLine())
            .thenComparingInt(each -> each.at().getColumn()));
    for (Declared each : fields) {
      if (each.field().getProto3Optional()) {
        each.field().setOneofIndex(message.getOneofDeclCount());
        message.addOneofDeclBuilder().setName("_optional_" + each.field().getNumber());
      }
      message.addField(each.field());
    }
    return message;
  }

  private List<Declared> declared(
      List<FieldElement> fields,
      List<GroupElement> groups,
      DescriptorProto.Builder message,
      String scope)
      throws ProtoException {
    List<Declared> declared = new ArrayList<>();
    for (FieldElement field : fields) {
      declared.add(new Declared(field.getLocation(), field(field, message, scope)));
    }
    for (GroupElement group : groups) {
      var type = DescriptorProto.newBuilder().setName(group.getName());
      message.addNestedType(
          withFields(
              type, declared(group.getFields(), List.of(), type, scope + group.getName() + ".")));
      String fieldName = group.getName().toLowerCase(Locale.ROOT);
      lines.put(scope + fieldName, group.getLocation().getLine());
      declared.add(
          new Declared(
              group.getLocation(),
              typed(fieldName, group.getTag(), group.getName())
                  .setLabel(label(group.getLabel()))
                  .setType(FieldDescriptorProto.Type.TYPE_GROUP)));
    }
    return declared;
  }

  private FieldDescriptorProto.Builder field(
      FieldElement element, DescriptorProto.Builder message, String scope) throws ProtoException {
    int line = element.getLocation().getLine();
    lines.put(scope + element.getName(), line);
    Map<String, String> given = FieldMeta.parametersIn(element.getOptions());
    if (!given.isEmpty()) {
      parameters.put(scope + element.getName(), given);
    }
    Matcher map = MAP.matcher(element.getType());
    if (!map.matches()) {
      var field =
          typed(element.getName(), element.getTag(), element.getType())
              .setLabel(label(element.getLabel()));
      return isProto3 && element.getLabel() == Field.Label.OPTIONAL
          ? field.setProto3Optional(true)
          : field;
    }
    if (!MAP_KEY.matcher(map.group(1)).matches()) {
      throw new ProtoException(
          name, line, "a map's key must be a string, a bool or a whole number");
    }
    String entry = "MapOfField" + Math.abs((long) element.getTag()) + "Entry";
    lines.put(scope + entry, line);
    lines.put(scope + entry + ".value", line);
    message
        .addNestedTypeBuilder()
        .setName(entry)
        .addField(typed("key", 1, map.group(1)))
        .addField(typed("value", 2, map.group(2)))
        .getOptionsBuilder()
        .setMapEntry(true);
    return typed(element.getName(), element.getTag(), entry).setLabel(Label.LABEL_REPEATED);
  }

  private static FieldDescriptorProto.Builder typed(String name, int number, String type) {
    var field =
        FieldDescriptorProto.newBuilder()
            .setName(name)
            .setNumber(number)
            .setLabel(Label.LABEL_OPTIONAL);
    return SCALAR.matcher(type).matches()
        ? field.setType(FieldDescriptorProto.Type.valueOf("TYPE_" + type.toUpperCase(Locale.ROOT)))
        : field.setTypeName(type);
  }

  private static Label label(Field.@Nullable Label label) {
    if (label == Field.Label.REPEATED) {
      return Label.LABEL_REPEATED;
    }
    return label == Field.Label.REQUIRED ? Label.LABEL_REQUIRED : Label.LABEL_OPTIONAL;
  }

  private EnumDescriptorProto.Builder enumeration(EnumElement element, String scope) {
    var type = EnumDescriptorProto.newBuilder().setName(element.getName());
    lines.put(scope + element.getName(), element.getLocation().getLine());
    for (var constant : element.getConstants()) {
      lines.put(
          scope + element.getName() + "." + constant.getName(), constant.getLocation().getLine());
      type.addValueBuilder().setName(constant.getName()).setNumber(constant.getTag());
    }
    return type;
  }
}
