package io.tidewater.operators.format.internal.numbers;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A field of a message, as one schema has it or as a table remembers it.
 *
 * @param type as a {@code .proto} file spells it, but {@code enum} or {@code message} for the
 *     user's own types
 * @param names the one that it goes by, and then the others that it has had
 * @param fields those of its message, or of a map's values
 */
public record NumberedField(
    int number, String type, List<String> names, List<NumberedField> fields) {
  public String name() {
    return names.get(0);
  }

  boolean isMap() {
    return type.startsWith("map<");
  }

  /** Whole numbers that Protobuf encodes alike may change their width and sign. */
  boolean hasTypeOf(NumberedField other) {
    return type.equals(other.type) || family(type).equals(family(other.type));
  }

  NumberedField withName(String name) {
    return names.contains(name)
        ? this
        : new NumberedField(
            number, type, Stream.concat(names.stream(), Stream.of(name)).toList(), fields);
  }

  NumberedField withFields(List<NumberedField> newFields) {
    return new NumberedField(number, type, names, newFields);
  }

  /** What it goes by if another field has its name. */
  String numbered(String name) {
    return name + "_" + number;
  }

  public static Map<Integer, NumberedField> byNumber(List<NumberedField> fields) {
    Map<Integer, NumberedField> byNumber = new LinkedHashMap<>();
    fields.forEach(field -> byNumber.put(field.number, field));
    return byNumber;
  }

  private static String family(String type) {
    return type.replaceAll("\\bu?int(32|64)", "int")
        .replaceAll("\\bsint(32|64)", "sint")
        .replace("sfixed", "fixed")
        .replaceAll("\\bU?Int(32|64)Value", "IntValue");
  }
}
