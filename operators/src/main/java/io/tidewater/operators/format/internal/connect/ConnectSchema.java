package io.tidewater.operators.format.internal.connect;

import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.SourceFields;
import io.tidewater.operators.format.internal.values.TypedPayload;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A Connect schema, ready for reading values. */
sealed interface ConnectSchema {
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
  record Scalar(String stored, ColumnType physical, LogicalType logical) implements ConnectSchema {
    @Override
    public ColumnType type() {
      return logical.type();
    }
  }

  /** See {@link LogicalTypes#isVariableScaleDecimal}. */
  record VariableScale() implements ConnectSchema {
    @Override
    public ColumnType type() {
      return LogicalTypes.ANY_SCALE;
    }
  }

  record ArrayOf(ColumnType type, ConnectSchema element) implements ConnectSchema {}

  /** If the keys are nested, the type is a list of structs of {@code key} and {@code value}. */
  record MapOf(ColumnType type, ConnectSchema key, ConnectSchema value) implements ConnectSchema {}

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
      implements ConnectSchema {}

  /** A struct's field, and what it is when a value lacks it. */
  record Member(int index, String name, ConnectSchema schema, @Nullable Default fallback) {}

  /**
   * A field's default.
   *
   * @param value null if it is not valid, which matters only once a record needs it
   * @param fault why it is not valid
   */
  record Default(@Nullable TypedPayload value, String fault) {}
}
