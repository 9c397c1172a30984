package io.tidewater.operators.format.internal.connect;

import static java.util.stream.Collectors.toSet;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Field;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.SourceFields;
import io.tidewater.operators.format.internal.connect.ConnectSchema.Default;
import io.tidewater.operators.format.internal.connect.ConnectSchema.Member;
import io.tidewater.operators.format.internal.values.JsonPayload;
import io.tidewater.operators.format.internal.values.PayloadParser;
import io.tidewater.operators.format.internal.values.TypedPayloadBuilder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes one {@link ConnectSchema} from its JSON. */
final class SchemaParser {
  static final int MAX_BYTES = 4 << 20;

  private final PayloadParser json;

  /** Defaults that hold defaults could grow exponentially, so all of a schema's share one limit. */
  private int defaultsBytes;

  SchemaParser(PayloadParser json) {
    this.json = json;
  }

  /** The size as JSON of the defaults in the schema that it has parsed. */
  int defaultsBytes() {
    return defaultsBytes;
  }

  ConnectSchema parse(JsonPayload text) throws BadValueException {
    try {
      if (text.end() - text.start() > MAX_BYTES) {
        throw new BadValueException("it is larger than " + (MAX_BYTES >> 20) + " MiB");
      }
      SchemaText root = json.readJson(text, SchemaText::read);
      return isEnvelope(root) ? envelope(root) : schema(root);
    } catch (BadValueException e) {
      throw e.at("schema");
    }
  }

  private static boolean isEnvelope(SchemaText root) {
    return root.type.equals("struct")
        && (root.field("before") != null || root.field("after") != null)
        && (root.field("op") != null || (root.name != null && root.name.endsWith("Envelope")));
  }

  // Tools that rewrite Debezium's records may trim the schema, down to one image of the row.
  private ConnectSchema envelope(SchemaText root) throws BadValueException {
    List<Member> members = new ArrayList<>();
    for (SchemaText field : root.fields) {
      boolean isSource = "source".equals(field.field) && field.type.equals("struct");
      members.add(member(members.size(), field, isSource));
    }
    for (Member member : List.copyOf(members)) {
      String twin = Map.of("before", "after", "after", "before").get(member.name());
      if (twin != null && root.field(twin) == null) {
        members.add(new Member(members.size(), twin, member.schema(), null));
      }
    }
    SchemaText row = root.field("after");
    return struct(members, true, row == null ? null : fieldsOf(row));
  }

  private static SourceFields fieldsOf(SchemaText row) {
    return new SourceFields(
        row.fields.stream().map(each -> each.field).collect(toSet()),
        row.fields.stream()
            .filter(each -> each.isOptional && each.fallback == null)
            .map(each -> each.field)
            .collect(toSet()),
        true);
  }

  private ConnectSchema schema(SchemaText text) throws BadValueException {
    return switch (text.type) {
      case "boolean" -> scalar(text, Simple.BOOLEAN);
      case "int8", "int16", "int32" -> scalar(text, Simple.INT);
      case "int64" -> scalar(text, Simple.LONG);
      case "float", "float32" -> scalar(text, Simple.FLOAT);
      case "double", "float64" -> scalar(text, Simple.DOUBLE);
      case "string" -> scalar(text, Simple.STRING);
      case "bytes" -> scalar(text, Simple.BINARY);
      case "array" -> {
        ConnectSchema element = part(text.items, "items");
        yield new ConnectSchema.ArrayOf(new ColumnType.ListOf(element.type()), element);
      }
      case "map" -> map(part(text.keys, "keys"), part(text.values, "values"));
      case "struct" -> {
        ConnectSchema struct = struct(members(text), false, null);
        boolean isNumber = LogicalTypes.isVariableScaleDecimal(text.name, struct.type());
        yield isNumber ? new ConnectSchema.VariableScale() : struct;
      }
      default -> throw new BadValueException("its type is none of Kafka Connect's");
    };
  }

  private ConnectSchema part(@Nullable SchemaText text, String name) throws BadValueException {
    if (text == null) {
      throw new BadValueException("it lacks " + name);
    }
    return schema(text);
  }

  private static ConnectSchema scalar(SchemaText text, Simple physical) throws BadValueException {
    return new ConnectSchema.Scalar(
        text.type, physical, LogicalTypes.of(text.name, text.parameters, physical));
  }

  private static ConnectSchema map(ConnectSchema key, ConnectSchema value) {
    List<Field> entry = List.of(new Field("key", key.type()), new Field("value", value.type()));
    ColumnType type =
        key.type().isNested()
            ? new ColumnType.ListOf(new ColumnType.Struct(entry))
            : new ColumnType.MapOf(key.type(), value.type());
    return new ConnectSchema.MapOf(type, key, value);
  }

  private List<Member> members(SchemaText struct) throws BadValueException {
    List<Member> members = new ArrayList<>();
    for (SchemaText field : struct.fields) {
      members.add(member(members.size(), field, false));
    }
    return members;
  }

  private Member member(int index, SchemaText text, boolean isOpenStruct) throws BadValueException {
    String name = text.field;
    if (name == null) {
      throw new BadValueException("a field has no name");
    }
    try {
      ConnectSchema schema = isOpenStruct ? struct(members(text), true, null) : schema(text);
      JsonPayload fallback = text.fallback;
      return new Member(index, name, schema, fallback == null ? null : fallback(fallback, schema));
    } catch (BadValueException e) {
      throw e.at(PayloadParser.printable(name));
    }
  }

  private Default fallback(JsonPayload text, ConnectSchema schema) {
    TypedPayloadBuilder value = new TypedPayloadBuilder(MAX_BYTES - defaultsBytes);
    String fault = "";
    try {
      ConnectValueReader.read(json, text, schema, value, MAX_BYTES);
    } catch (BadValueException e) {
      fault = e.reason();
    }
    try {
      // An invalid one counts too, or a schema could repeat the work of it without end.
      defaultsBytes += value.jsonBytes();
    } catch (IOException tooLarge) {
      defaultsBytes = MAX_BYTES;
    }
    return new Default(fault.isEmpty() ? value.build(null, null) : null, fault);
  }

  private static ConnectSchema struct(
      List<Member> members, boolean isOpen, @Nullable SourceFields written)
      throws BadValueException {
    Map<String, Member> byName = new HashMap<>();
    for (Member member : members) {
      if (byName.put(member.name(), member) != null) {
        throw PayloadParser.repeated(member.name());
      }
    }
    return new ConnectSchema.Struct(
        new ColumnType.Struct(
            members.stream().map(each -> new Field(each.name(), each.schema().type())).toList()),
        byName,
        members.stream().filter(each -> each.fallback() != null).toList(),
        isOpen,
        written);
  }
}
