package io.tidewater.operators.format.internal.rows;

import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Field;
import io.tidewater.operators.decode.ColumnType.Fixed;
import io.tidewater.operators.decode.ColumnType.ListOf;
import io.tidewater.operators.decode.ColumnType.MapOf;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.ColumnType.Struct;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of a misfit: a value that a column, or a part of one, cannot hold exactly. A type
 * that the user declared refuses it. One that Tidewater chose has a remedy.
 *
 * @param declared the user's type for this place; null where Tidewater chose one
 * @param source the type that the record's schema gives this place, if it has a schema
 */
public record Tolerance(
    Remedy remedy, @Nullable ColumnType declared, @Nullable ColumnType source, Input input) {
  /** For a column of plain records that the user declared in full. */
  public static final Tolerance NONE = new Tolerance(Remedy.NONE, null, null, Input.TEXT);

  private static final List<Set<ColumnType>> ALIKE =
      List.of(
          Set.of(Simple.TIMESTAMP, Simple.TIMESTAMP_NS),
          Set.of(Simple.TIMESTAMPTZ, Simple.TIMESTAMPTZ_NS));

  /** What is done about a misfit where Tidewater chose the type. */
  public enum Remedy {
    /** The column is read as if the user had declared all of it. */
    NONE,
    /** The record is a dead letter, because the job cannot do without the value. */
    REFUSE,
    /** Null takes its place, and {@code _extra} keeps it. */
    KEEP,
    /** An event time is cut to the microsecond, and {@code _extra} keeps it. Others are refused. */
    CUT
  }

  /** What the spelling of a value says. */
  public enum Input {
    /** Nothing: any value may be in quotes. */
    TEXT,
    /** The source wrote quotes only around text. */
    TYPED,
    /** The same, and Kafka Connect wrote it without the schema that gives scales and units. */
    CONNECT
  }

  /** Whether Tidewater chose the type at this place. */
  boolean isInferred() {
    return remedy != Remedy.NONE && declared == null;
  }

  boolean keeps() {
    return isInferred() && remedy == Remedy.KEEP;
  }

  boolean cuts() {
    return isInferred() && remedy == Remedy.CUT;
  }

  Tolerance field(String name) {
    return new Tolerance(remedy, fieldOf(declared, name), fieldOf(source, name), input);
  }

  /** For the elements of a list, or the values of a map. */
  Tolerance member() {
    return new Tolerance(remedy, memberOf(declared), memberOf(source), input);
  }

  /**
   * Whether the source's values would change their meaning in this type, even those that can be
   * read as it: a count is no timestamp, and bytes are not their base64.
   */
  boolean isForeignTo(ColumnType type) {
    return isInferred() && source != null && !isComparable(type, source);
  }

  private static boolean isComparable(ColumnType type, ColumnType source) {
    if (type == Simple.VARIANT) {
      return true;
    }
    if (type instanceof MapOf map && source instanceof MapOf other) {
      return map.key().equals(other.key())
          || (other.key() != Simple.STRING && isComparable(map.key(), other.key()));
    }
    if (type.isNested() || source.isNested()) {
      return type.getClass() == source.getClass()
          || (type instanceof MapOf && source instanceof Struct);
    }
    if (isBytes(type) || isBytes(source)) {
      return isBytes(type) && isBytes(source);
    }
    if (source == Simple.STRING && (type == Simple.BOOLEAN || type == Simple.UUID)) {
      return true;
    }
    return type.equals(source)
        || type == Simple.STRING
        || (type.isNumber() && (source.isNumber() || source == Simple.STRING))
        || ALIKE.stream().anyMatch(types -> types.contains(type) && types.contains(source));
  }

  static boolean isBytes(@Nullable ColumnType type) {
    return type == Simple.BINARY || type instanceof Fixed;
  }

  private static @Nullable ColumnType fieldOf(@Nullable ColumnType type, String name) {
    ColumnType similar = null;
    for (Field field : type instanceof Struct struct ? struct.fields() : List.<Field>of()) {
      if (field.name().equals(name)) {
        return field.type();
      }
      similar = field.name().equalsIgnoreCase(name) ? field.type() : similar;
    }
    return similar;
  }

  private static @Nullable ColumnType memberOf(@Nullable ColumnType type) {
    return type instanceof ListOf list
        ? list.element()
        : type instanceof MapOf map ? map.value() : null;
  }
}
