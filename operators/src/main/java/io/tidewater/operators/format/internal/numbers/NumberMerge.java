package io.tidewater.operators.format.internal.numbers;

import io.tidewater.operators.decode.BadValueException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Adds the fields of a writer's schema to those that a table remembers. */
final class NumberMerge {
  private static final String BY_NAME = "set source.protobuf.follow to names";

  private NumberMerge() {}

  /**
   * The known fields, and after them the new ones.
   *
   * @param elsewhere the same message's fields in other topics, whose names a new field takes over
   * @param place the path of these fields' message, with a final dot; empty at the top
   * @throws BadValueException if a number no longer means what it did
   */
  static List<NumberedField> merge(
      List<NumberedField> known,
      List<NumberedField> written,
      List<NumberedField> elsewhere,
      String place)
      throws BadValueException {
    Map<Integer, NumberedField> merged = NumberedField.byNumber(known);
    Map<String, Integer> holders = new HashMap<>();
    known.forEach(
        field -> field.names().forEach(name -> holders.putIfAbsent(name, field.number())));
    requireNoShift(known, written, holders, place);
    Map<Integer, List<NumberedField>> others =
        elsewhere.stream().collect(Collectors.groupingBy(NumberedField::number));
    Set<Integer> numbers = NumberedField.byNumber(written).keySet();
    for (NumberedField field : written) {
      List<NumberedField> twins =
          others.getOrDefault(field.number(), List.of()).stream()
              .filter(other -> other.hasTypeOf(field) && other.names().contains(field.name()))
              .toList();
      NumberedField before = merged.get(field.number());
      if (before == null) {
        List<String> names = twins.isEmpty() ? field.names() : twins.get(0).names();
        if (numbers.contains(holders.get(names.get(0)))) {
          names = List.of(field.numbered(field.name()));
        }
        before = new NumberedField(field.number(), field.type(), names, List.of());
      } else if (!before.hasTypeOf(field)) {
        throw new BadValueException(
                "its number %d is used again with another type: it was %s %s, and is now %s; give the field a new number, or %s"
                    .formatted(field.number(), before.type(), before.name(), field.type(), BY_NAME))
            .at(place + field.name());
      }
      List<NumberedField> inside =
          merge(
              before.fields(),
              field.fields(),
              twins.stream().flatMap(twin -> twin.fields().stream()).toList(),
              place + field.name() + ".");
      merged.put(field.number(), before.withName(field.name()).withFields(inside));
    }
    return List.copyOf(merged.values());
  }

  /**
   * Some producers number their fields by position. If a field goes or comes there, the later names
   * move to other numbers, which would send their values to the wrong columns.
   */
  private static void requireNoShift(
      List<NumberedField> known,
      List<NumberedField> written,
      Map<String, Integer> holders,
      String place)
      throws BadValueException {
    if (!isWithoutGaps(known) || !isWithoutGaps(written)) {
      return;
    }
    Map<Integer, NumberedField> before = NumberedField.byNumber(known);
    Map<Integer, NumberedField> moved = new LinkedHashMap<>();
    for (NumberedField field : written) {
      NumberedField earlier = before.get(field.number());
      if (earlier != null
          && !earlier.names().contains(field.name())
          && holders.containsKey(field.name())) {
        moved.put(field.number(), field);
      }
    }
    for (NumberedField field : moved.values()) {
      // Fields that have only swapped their names are no shift.
      if (!moved.containsKey(holders.get(field.name()))) {
        throw new BadValueException(
                "it has moved from number %d to %d, which was that of %s; keep each field's number, or if the producer numbers its fields by position, %s"
                    .formatted(
                        holders.get(field.name()),
                        field.number(),
                        Objects.requireNonNull(before.get(field.number())).name(),
                        BY_NAME))
            .at(place + field.name());
      }
    }
  }

  private static boolean isWithoutGaps(List<NumberedField> fields) {
    return fields.stream().allMatch(field -> field.number() <= fields.size());
  }

  /** Gives fields the names that they have in another version, where the pipeline uses those. */
  static List<NumberedField> withNamesFrom(
      List<NumberedField> version, List<NumberedField> known, NamePaths read, NamePaths hidden) {
    if (read.isEmpty() && hidden.isEmpty()) {
      return known;
    }
    Map<Integer, NumberedField> others = NumberedField.byNumber(version);
    Set<String> taken =
        known.stream().flatMap(field -> field.names().stream()).collect(Collectors.toSet());
    List<NumberedField> fields = new ArrayList<>();
    for (NumberedField field : known) {
      NumberedField other = others.get(field.number());
      if (other == null || !other.hasTypeOf(field)) {
        fields.add(field);
        continue;
      }
      boolean isWanted =
          hidden.has(other.name())
              || (read.has(other.name()) && field.names().stream().noneMatch(read::has));
      NumberedField named =
          isWanted && !taken.contains(other.name()) ? field.withName(other.name()) : field;
      fields.add(
          named.withFields(
              withNamesFrom(
                  other.fields(),
                  field.fields(),
                  read.inside(field, named.names()),
                  hidden.inside(field, named.names()))));
    }
    return fields;
  }

  /** Whether a path names a field that none of these has been called. */
  static boolean lacks(List<NumberedField> known, NamePaths paths) {
    return paths
            .nameBeyond(known.stream().flatMap(field -> field.names().stream()).toList())
            .isPresent()
        || known.stream()
            .anyMatch(
                field ->
                    !field.fields().isEmpty()
                        && lacks(field.fields(), paths.inside(field, field.names())));
  }
}
