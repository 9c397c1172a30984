package io.tidewater.operators.format.internal.rows;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Decimal;
import io.tidewater.operators.decode.ColumnType.Field;
import io.tidewater.operators.decode.ColumnType.Fixed;
import io.tidewater.operators.decode.ColumnType.ListOf;
import io.tidewater.operators.decode.ColumnType.MapOf;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.ColumnType.Struct;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes random types, and JSON that fits them. */
final class RandomDocuments {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private static final List<Simple> SIMPLE =
      Stream.of(Simple.values()).filter(type -> !type.isNested()).toList();
  private static final int[] CHARACTERS = "ab \"\\/\n\0\177ø€\uFFFF🌊".codePoints().toArray();

  private final Random random;

  RandomDocuments(Random random) {
    this.random = random;
  }

  Struct struct(int depth) {
    return new Struct(
        IntStream.range(0, 1 + random.nextInt(5))
            .mapToObj(i -> new Field("f" + i, type(depth - 1)))
            .toList());
  }

  ObjectNode object(Struct type) {
    ObjectNode object = NODES.objectNode();
    List<Field> fields = new ArrayList<>(type.fields());
    Collections.shuffle(fields, random);
    for (Field field : fields) {
      if (random.nextInt(8) == 0) {
        object.set("x" + text(), value(type(1)));
      }
      if (random.nextInt(8) > 0) {
        object.set(field.name(), value(field.type()));
      }
    }
    return object;
  }

  private ColumnType type(int depth) {
    return switch (random.nextInt(depth > 0 ? 6 : 3)) {
      case 3 -> struct(depth);
      case 4 -> new ListOf(type(depth - 1));
      case 5 -> new MapOf(random.nextBoolean() ? Simple.STRING : Simple.LONG, type(depth - 1));
      default -> scalarType();
    };
  }

  private ColumnType scalarType() {
    int choice = random.nextInt(SIMPLE.size() + 3);
    if (choice < SIMPLE.size()) {
      return SIMPLE.get(choice);
    }
    int precision = 1 + random.nextInt(38);
    return choice == SIMPLE.size()
        ? new Fixed(precision)
        : new Decimal(precision, random.nextInt(precision + 1));
  }

  private JsonNode value(ColumnType type) {
    if (random.nextInt(10) == 0) {
      return NODES.nullNode();
    }
    if (type instanceof Struct struct) {
      return object(struct);
    }
    if (type instanceof ListOf list) {
      ArrayNode array = NODES.arrayNode();
      IntStream.range(0, random.nextInt(4)).forEach(i -> array.add(value(list.element())));
      return array;
    }
    if (type instanceof MapOf map) {
      ObjectNode object = NODES.objectNode();
      for (int i = random.nextInt(4); i > 0; i--) {
        object.set(simple((Simple) map.key()).asText(), value(map.value()));
      }
      return object;
    }
    if (type instanceof Decimal decimal) {
      BigInteger digits =
          new BigInteger(130, random)
              .mod(BigInteger.TEN.pow(1 + random.nextInt(decimal.precision())));
      return NODES.numberNode(
          new BigDecimal(random.nextBoolean() ? digits : digits.negate(), decimal.scale()));
    }
    return type instanceof Fixed fixed ? base64(fixed.length()) : simple((Simple) type);
  }

  private JsonNode simple(Simple type) {
    Instant nanos = Instant.EPOCH.plusNanos(random.nextLong());
    Instant micros = nanos.truncatedTo(ChronoUnit.MICROS);
    ZoneOffset offset = ZoneOffset.ofTotalSeconds(random.nextInt(-48, 48) * 900);
    return switch (type) {
      case BOOLEAN -> NODES.booleanNode(random.nextBoolean());
      case INT -> NODES.numberNode(random.nextInt());
      case LONG -> NODES.numberNode(random.nextLong() >> random.nextInt(64));
      case FLOAT -> NODES.numberNode(Math.scalb(random.nextFloat(), random.nextInt(-99, 99)));
      case DOUBLE -> NODES.numberNode(Math.scalb(random.nextGaussian(), random.nextInt(-999, 999)));
      case DATE -> text(LocalDate.ofEpochDay(random.nextInt(-700_000, 2_900_000)));
      case TIME -> text(LocalTime.ofInstant(micros, offset));
      case TIMESTAMP -> text(micros.atOffset(offset).toLocalDateTime());
      case TIMESTAMPTZ -> text(micros.atOffset(offset));
      case TIMESTAMP_NS -> text(nanos.atOffset(ZoneOffset.UTC).toLocalDateTime());
      case TIMESTAMPTZ_NS -> text(nanos.atOffset(offset));
      case STRING -> text(text());
      case UUID -> text(new UUID(random.nextLong(), random.nextLong()));
      case VARIANT -> throw new IllegalArgumentException("Not a scalar");
      case BINARY -> base64(random.nextInt(8));
    };
  }

  private JsonNode base64(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return text(Base64.getEncoder().encodeToString(bytes));
  }

  private static JsonNode text(Object value) {
    return NODES.textNode(value.toString());
  }

  private String text() {
    StringBuilder text = new StringBuilder();
    for (int i = random.nextInt(12); i > 0; i--) {
      text.appendCodePoint(CHARACTERS[random.nextInt(CHARACTERS.length)]);
    }
    return text.toString();
  }
}
