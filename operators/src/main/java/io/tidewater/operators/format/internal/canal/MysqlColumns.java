package io.tidewater.operators.format.internal.canal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.ColumnType.Struct;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.SourceFields;
import io.tidewater.operators.format.internal.values.ObjectFields;
import io.tidewater.operators.format.internal.values.ObjectFields.Member;
import io.tidewater.operators.format.internal.values.PayloadParser;
import io.tidewater.operators.format.internal.values.TypedPayloadBuilder;
import io.tidewater.operators.format.internal.values.TypedValue;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Gives Canal's values, which are all text, the types that {@code mysqlType} names. */
final class MysqlColumns {
  private static final int MAX_TABLES = 256;
  private static final int MAX_KEPT_BYTES = 1 << 20;
  private static final int MAX_COLUMNS = 4096;
  private static final int MAX_PRECISION = 38;
  private static final Pattern TYPE =
      Pattern.compile("([a-z]++)(?:\\((\\d{1,2})(?:, ?(\\d{1,2}))?\\))?");
  private static final Pattern NUMBER =
      Pattern.compile("-?(?:0|[1-9]\\d{0,99})(\\.\\d{1,99})?([eE][-+]?\\d{1,3})?");

  /**
   * The columns of a table; there are none, and no schema, if a record does not name their types.
   */
  record Types(
      Map<String, ColumnType> byName,
      @Nullable Struct schema,
      @Nullable SourceFields written,
      boolean hasBytes) {}

  private static final Types UNTYPED = new Types(Map.of(), null, null, false);

  private final PayloadParser parser;

  /** Decoders know a schema by its identity. */
  private final Map<ByteBuffer, Types> known = new HashMap<>();

  private long keptBytes;

  MysqlColumns(PayloadParser parser) {
    this.parser = parser;
  }

  Types typesIn(ObjectFields envelope) throws BadValueException {
    Payload named = envelope.object("mysqlType");
    if (named == null) {
      return UNTYPED;
    }
    ByteBuffer text = named.toJson();
    Types types = known.get(text);
    if (types == null) {
      types = typesOf(envelope.fieldsOf("mysqlType", parser));
      if (known.size() == MAX_TABLES || keptBytes > MAX_KEPT_BYTES) {
        known.clear();
        keptBytes = 0;
      }
      keptBytes += text.remaining();
      known.put(ByteBuffer.allocate(text.remaining()).put(text).flip(), types);
    }
    return types;
  }

  Payload rowOf(ObjectFields row, Types types) throws BadValueException {
    TypedPayloadBuilder out = new TypedPayloadBuilder();
    try {
      out.startObject();
      for (Map.Entry<String, Member> field : row.members().entrySet()) {
        out.name(field.getKey());
        Member value = field.getValue();
        ColumnType type = types.byName.get(field.getKey());
        if (type == null || value.text() == null || value.token() != JsonToken.VALUE_STRING) {
          ObjectFields.copy(value, out, parser);
        } else {
          out.value(valueOf(value.text(), type, field.getKey()));
        }
      }
      out.endObject();
    } catch (IOException e) {
      throw new BadValueException("the row passes a limit on its size");
    }
    return out.build(types.schema, types.written);
  }

  private static TypedValue valueOf(String text, ColumnType type, String name)
      throws BadValueException {
    if (type == Simple.BINARY) {
      if (text.chars().anyMatch(character -> character > 0xFF)) {
        throw new BadValueException("expected bytes, each as a character of ISO 8859-1")
            .at(PayloadParser.printable(name));
      }
      return new TypedValue.BytesValue(text.getBytes(ISO_8859_1));
    }
    Matcher number = type.isNumber() ? NUMBER.matcher(text) : null;
    if (number == null || !number.matches()) {
      return TypedValue.Literal.string(text);
    }
    boolean isWhole = number.group(1) == null && number.group(2) == null;
    return new TypedValue.Literal(
        isWhole ? JsonToken.VALUE_NUMBER_INT : JsonToken.VALUE_NUMBER_FLOAT, text);
  }

  private static Types typesOf(ObjectFields named) throws BadValueException {
    if (named.members().isEmpty()) {
      return UNTYPED;
    } else if (named.members().size() > MAX_COLUMNS) {
      throw new BadValueException(
              "it has more than " + MAX_COLUMNS + " columns, which is the limit")
          .at("mysqlType");
    }
    Map<String, ColumnType> byName = new LinkedHashMap<>();
    named
        .members()
        .keySet()
        .forEach(name -> byName.put(name, typeOf(named.text(name).toLowerCase(Locale.ROOT))));
    return new Types(
        byName,
        new Struct(
            byName.entrySet().stream()
                .map(each -> new ColumnType.Field(each.getKey(), each.getValue()))
                .toList()),
        new SourceFields(byName.keySet(), Set.of(), true),
        byName.containsValue(Simple.BINARY));
  }

  private static ColumnType typeOf(String declaration) {
    Matcher type = TYPE.matcher(declaration);
    if (!type.lookingAt()) {
      return Simple.STRING;
    }
    boolean isUnsigned = declaration.contains(" unsigned");
    return switch (type.group(1)) {
      case "tinyint", "smallint", "mediumint", "year" -> Simple.INT;
      case "int", "integer" -> isUnsigned ? Simple.LONG : Simple.INT;
      case "bigint" -> isUnsigned ? new ColumnType.Decimal(20, 0) : Simple.LONG;
      case "bit" -> Simple.LONG;
      case "float" -> Simple.FLOAT;
      case "double", "real" -> Simple.DOUBLE;
      case "decimal", "numeric" -> decimal(type.group(2), type.group(3));
      case "date" -> Simple.DATE;
      case "time" -> Simple.TIME;
      // Canal writes a timestamp in its own zone, and does not say which that is.
      case "datetime", "timestamp" -> Simple.TIMESTAMP;
      case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob" -> Simple.BINARY;
      default -> Simple.STRING;
    };
  }

  private static ColumnType decimal(@Nullable String digits, @Nullable String afterPoint) {
    if (digits == null) {
      return new ColumnType.Decimal(MAX_PRECISION, 18);
    }
    int precision = Math.max(1, Math.min(MAX_PRECISION, Integer.parseInt(digits)));
    return new ColumnType.Decimal(
        precision, afterPoint == null ? 0 : Math.min(precision, Integer.parseInt(afterPoint)));
  }
}
