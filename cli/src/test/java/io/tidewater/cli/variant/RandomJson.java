package io.tidewater.cli.variant;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Random;

/** Makes JSON of any shape, whose numbers a variant can hold. */
record RandomJson(Random random) {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private static final int[] CHARACTERS = "abA. \"\\\n\0ø€！🌊".codePoints().toArray();

  JsonNode value(int depth) {
    return switch (random.nextInt(depth > 0 ? 11 : 7)) {
      case 0 -> NODES.nullNode();
      case 1 -> NODES.booleanNode(random.nextBoolean());
      case 2 -> NODES.numberNode(random.nextLong() >> random.nextInt(64));
      case 3 ->
          DecimalNode.valueOf(
              new BigDecimal(new BigInteger(1 + random.nextInt(126), random), random.nextInt(39))
                  .multiply(BigDecimal.valueOf(random.nextBoolean() ? 1 : -1)));
      case 4 ->
          DecimalNode.valueOf(BigDecimal.valueOf(random.nextInt(), random.nextInt(-290, 290)));
      case 5, 6 -> NODES.textNode(text(random.nextInt(8) == 0 ? 80 : 4));
      case 7, 8 -> array(depth);
      default -> object(depth);
    };
  }

  /** Numbers are equal if their values are. */
  static boolean isSame(JsonNode one, JsonNode other) {
    return one.equals(
        (left, right) ->
            left.isNumber() && right.isNumber()
                ? left.decimalValue().compareTo(right.decimalValue())
                : left.equals(right) ? 0 : 1,
        other);
  }

  private JsonNode array(int depth) {
    ArrayNode array = NODES.arrayNode();
    int size = size();
    for (int i = 0; i < size; i++) {
      array.add(value(size > 5 ? 0 : depth - 1));
    }
    return array;
  }

  private JsonNode object(int depth) {
    ObjectNode object = NODES.objectNode();
    int size = size();
    for (int i = 0; i < size; i++) {
      object.set(text(size > 5 ? 8 : 3), value(size > 5 ? 0 : depth - 1));
    }
    return object;
  }

  /** Past 255 members, the encoding has wider counts. */
  private int size() {
    return random.nextInt(50) == 0 ? 500 : random.nextInt(5);
  }

  private String text(int longest) {
    int[] points =
        random
            .ints(random.nextInt(longest + 1), 0, CHARACTERS.length)
            .map(i -> CHARACTERS[i])
            .toArray();
    return new String(points, 0, points.length);
  }
}
