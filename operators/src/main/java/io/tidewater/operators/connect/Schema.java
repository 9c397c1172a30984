package io.tidewater.operators.connect;

import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.SourceFields;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A Connect schema, ready for transcoding values. */
sealed interface Schema {
  ColumnType type();

  /** The fields of the row, if this is an envelope. */
  default @Nullable SourceFields written() {
    return null;
  }

  /**
   * A single value.
   *
   * @param stored the type's name in Connect
   */
  record Scalar(String stored, ColumnType physical, LogicalType logical) implements Schema {
    @Override
    public ColumnType type() {
      return logical.type();
    }
  }

  /** See {@link LogicalTypes#isVariableScaleDecimal}. */
  record VariableScale() implements Schema {
    @Override
    public ColumnType type() {
      return LogicalTypes.ANY_SCALE;
    }
  }

  record ArrayOf(ColumnType type, Schema element) implements Schema {}

  /** If the keys are nested, the type is a list of structs of {@code key} and {@code value}. */
  record MapOf(ColumnType type, Schema key, Schema value) implements Schema {}

  /**
   * Named fields.
   *
   * @param isOpen whether a field that is not listed is passed on, and not refused
   */
  record Struct(
      ColumnType type,
      Map<String, Member> members,
      List<Member> defaulted,
      boolean isOpen,
      @Nullable SourceFields written)
      implements Schema {}

  /** A struct's field, and what it is when a value lacks it. */
  record Member(int index, String name, Schema schema, @Nullable Default fallback) {}

  /** A default as transcoded JSON, or why it is not valid, which matters only once it is needed. */
  record Default(String text, boolean isValid) {}
}
