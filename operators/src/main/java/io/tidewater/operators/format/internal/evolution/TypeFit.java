package io.tidewater.operators.format.internal.evolution;

import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Decimal;
import io.tidewater.operators.decode.ColumnType.Field;
import io.tidewater.operators.decode.ColumnType.Fixed;
import io.tidewater.operators.decode.ColumnType.ListOf;
import io.tidewater.operators.decode.ColumnType.MapOf;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.ColumnType.Struct;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Works out the type that one column needs for a field, and notes where there is none. */
final class TypeFit {
  private static final int MAX_PRECISION = 38;
  private static final Set<ColumnType> PLAIN =
      Set.of(Simple.BOOLEAN, Simple.INT, Simple.LONG, Simple.FLOAT, Simple.DOUBLE);

  /** Besides Iceberg's widenings, what a column reads without loss, or refuses value by value. */
  private static final Map<ColumnType, Set<ColumnType>> READS =
      Map.of(
          Simple.LONG, Set.of(Simple.INT),
          Simple.DOUBLE, Set.of(Simple.INT, Simple.FLOAT),
          Simple.STRING, Set.of(Simple.UUID),
          Simple.TIMESTAMP, Set.of(Simple.TIMESTAMP_NS),
          Simple.TIMESTAMP_NS, Set.of(Simple.TIMESTAMP),
          Simple.TIMESTAMPTZ, Set.of(Simple.TIMESTAMPTZ_NS),
          Simple.TIMESTAMPTZ_NS, Set.of(Simple.TIMESTAMPTZ));

  /** Where a field's type comes from. */
  enum Evidence {
    SCHEMA,
    VALUE
  }

  /** How far a column may change. */
  enum Freedom {
    NONE,
    WIDEN,
    ADD
  }

  /** A field whose type its column does not take. */
  record Conflict(String path, String text) {}

  private final Evidence evidence;
  private final Freedom freedom;
  private final EvolutionRules rules;
  private final List<Conflict> conflicts;

  TypeFit(Evidence evidence, Freedom freedom, EvolutionRules rules, List<Conflict> conflicts) {
    this.rules = rules;
    this.evidence = evidence;
    this.freedom = freedom;
    this.conflicts = conflicts;
  }

  /**
   * The type for a column that is read already.
   *
   * @param stored its type in the table, if that is known
   * @param isChosen whether the user chose the type, so that it may be other than the field's
   */
  ColumnType of(
      String path,
      ColumnType column,
      @Nullable ColumnType field,
      @Nullable ColumnType stored,
      boolean isChosen) {
    if (field == null || column == Simple.VARIANT) {
      return column;
    }
    if (column instanceof Struct struct && field instanceof Struct fields) {
      return struct(path, struct, fields, stored, isChosen);
    }
    if (column instanceof ListOf list && field instanceof ListOf elements) {
      return new ListOf(
          of(
              path + ".element",
              list.element(),
              elements.element(),
              stored instanceof ListOf each ? each.element() : null,
              isChosen));
    }
    if (column instanceof MapOf map && (field instanceof MapOf || field instanceof Struct)) {
      ColumnType value = map.value();
      for (ColumnType each :
          field instanceof MapOf other
              ? List.of(other.value())
              : ((Struct) field).fields().stream().map(Field::type).distinct().toList()) {
        value =
            of(
                path + ".value",
                value,
                each,
                stored instanceof MapOf kept ? kept.value() : null,
                isChosen);
      }
      return new MapOf(map.key(), value);
    }
    if (column instanceof Struct && field instanceof MapOf && isChosen) {
      return column;
    }
    ColumnType widest =
        freedom != Freedom.NONE && stored != null && isWidening(column, stored) ? stored : column;
    if (mayWiden(widest, field, isChosen)) {
      return field;
    }
    // With a schema, a type that the user did not choose takes or keeps its values one by one.
    if (evidence == Evidence.SCHEMA && !isChosen) {
      return freedom == Freedom.NONE ? widest : withWholeDigitsOf(field, widest);
    }
    if (!reads(widest, field, isChosen)) {
      conflicts.add(
          new Conflict(
              path,
              "the column's type is %s, but the record's is %s"
                  .formatted(Structs.name(widest), Structs.name(field))));
    }
    return widest;
  }

  /** The type for a field that no column reads yet. */
  ColumnType ofNew(String path, ColumnType field, @Nullable ColumnType stored) {
    if (field instanceof Struct struct && (stored == null || stored instanceof Struct)) {
      return struct(path, Structs.EMPTY, struct, stored, false);
    }
    if (field instanceof ListOf list && (stored == null || stored instanceof ListOf)) {
      return new ListOf(
          ofNew(
              path + ".element",
              list.element(),
              stored instanceof ListOf each ? each.element() : null));
    }
    if (stored != null) {
      return of(path, stored, field, stored, false);
    }
    if (!rules.takesNanoseconds() && field instanceof MapOf map) {
      return new MapOf(
          ofNew(path + ".key", map.key(), null), ofNew(path + ".value", map.value(), null));
    }
    if (!rules.takesNanoseconds()
        && (field == Simple.TIMESTAMP_NS || field == Simple.TIMESTAMPTZ_NS)) {
      return field == Simple.TIMESTAMP_NS ? Simple.TIMESTAMP : Simple.TIMESTAMPTZ;
    }
    // One small number says little of the next.
    return evidence == Evidence.VALUE && field == Simple.INT ? Simple.LONG : field;
  }

  private ColumnType struct(
      String path, Struct column, Struct field, @Nullable ColumnType stored, boolean isChosen) {
    List<Field> fields = new ArrayList<>();
    for (Field each : column.fields()) {
      List<String> name = List.of(each.name());
      fields.add(
          new Field(
              each.name(),
              of(
                  path + "." + each.name(),
                  each.type(),
                  Structs.at(field, name),
                  Structs.at(stored, name),
                  isChosen)));
    }
    for (Field each : freedom == Freedom.ADD ? field.fields() : List.<Field>of()) {
      if (Structs.field(new Struct(fields), each.name()) == null) {
        Field known = Structs.field(stored, each.name());
        String name = known == null ? each.name() : known.name();
        fields.add(
            new Field(
                name, ofNew(path + "." + name, each.type(), known == null ? null : known.type())));
      }
    }
    return new Struct(fields);
  }

  private boolean mayWiden(ColumnType column, ColumnType field, boolean isChosen) {
    if (freedom == Freedom.NONE || !isWidening(column, field)) {
      return false;
    }
    // A value is no evidence that a float or a decimal is too narrow, nor a source's vague
    // precision.
    return column == Simple.INT
        || (evidence == Evidence.SCHEMA
            && (column == Simple.FLOAT || !isChosen || freedom == Freedom.ADD));
  }

  /**
   * A decimal's scale cannot change, but it can gain the digits before the point that another has.
   */
  private static ColumnType withWholeDigitsOf(ColumnType field, ColumnType column) {
    if (column instanceof Decimal own && field instanceof Decimal other) {
      int precision = Math.min(MAX_PRECISION, other.precision() - other.scale() + own.scale());
      return new Decimal(Math.max(own.precision(), precision), own.scale());
    }
    return column;
  }

  private static boolean isWidening(ColumnType from, ColumnType to) {
    if (from instanceof Decimal narrow && to instanceof Decimal wide) {
      return narrow.scale() == wide.scale() && narrow.precision() < wide.precision();
    }
    return (from == Simple.INT && to == Simple.LONG)
        || (from == Simple.FLOAT && to == Simple.DOUBLE);
  }

  private static boolean reads(ColumnType column, ColumnType field, boolean isChosen) {
    if (column.isNested() || field.isNested()) {
      return false;
    }
    if (column.equals(field)
        || READS.getOrDefault(column, Set.of()).contains(field)
        || (column == Simple.INT && field == Simple.LONG)) {
      return true;
    }
    if (column instanceof Decimal decimal
        && (field == Simple.INT
            || field == Simple.LONG
            || (field instanceof Decimal other && other.scale() <= decimal.scale()))) {
      return true;
    }
    if (isBytes(field)) {
      return isBytes(column) || (isChosen && column instanceof Decimal);
    }
    return isChosen
        && !(field == Simple.STRING && PLAIN.contains(column))
        && !(field == Simple.DOUBLE && column == Simple.FLOAT);
  }

  private static boolean isBytes(ColumnType type) {
    return type == Simple.BINARY || type instanceof Fixed;
  }
}
