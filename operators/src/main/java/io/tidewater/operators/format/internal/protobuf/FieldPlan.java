package io.tidewater.operators.format.internal.protobuf;

import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.WireFormat;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.format.internal.values.TypedValue;
import io.tidewater.operators.format.internal.values.ValueWriter;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How to read one field of a message. */
final class FieldPlan {
  /** What a payload has for a field that the record leaves out. */
  enum Unset {
    /** Nothing, so that a partial update leaves its column alone. */
    ABSENT,
    NULL,
    /** A scalar's zero, an empty list or map, or a message without values. */
    DEFAULT
  }

  final FieldDescriptor descriptor;

  /** Its place among the parsed values of its message. */
  final int slot;

  /** Those under which a payload has it. */
  final List<String> names;

  /** For a reason. */
  final String path;

  /** Null if it holds messages. */
  final @Nullable ScalarPlan scalar;

  /** Null if it holds scalars. */
  final @Nullable MessagePlan message;

  final ValuePlan value;
  final Unset unset;
  final int wireType;
  final boolean isRepeated;
  final boolean isRequired;

  /** The number of its oneof in the message, or -1. */
  final int oneof;

  FieldPlan(
      FieldDescriptor descriptor,
      List<String> names,
      String path,
      @Nullable ScalarPlan scalar,
      @Nullable MessagePlan message,
      ValuePlan value,
      Unset unset) {
    this.descriptor = descriptor;
    this.slot = descriptor.getIndex();
    this.names = names;
    this.path = path;
    this.scalar = scalar;
    this.message = message;
    this.value = value;
    this.unset = unset;
    this.wireType = descriptor.getLiteType().getWireType();
    this.isRepeated = descriptor.isRepeated();
    this.isRequired = descriptor.isRequired();
    this.oneof =
        descriptor.getRealContainingOneof() == null
            ? -1
            : descriptor.getRealContainingOneof().getIndex();
  }

  /**
   * Whether its values may come as one run of bytes. Readers take that whatever the schema says.
   */
  boolean isPackable() {
    return isRepeated && scalar != null && wireType != WireFormat.WIRETYPE_LENGTH_DELIMITED;
  }

  /** The value of a single scalar, or its zero. */
  TypedValue valueIn(@Nullable Object[] slots) {
    return slots[slot] instanceof TypedValue parsed
        ? parsed
        : Objects.requireNonNull(scalar).zero();
  }

  /** Writes what was parsed, or else what stands for a field that is unset. */
  void writeOrDefault(@Nullable Object parsed, ValueWriter out)
      throws IOException, BadValueException {
    if (parsed == null && unset != Unset.DEFAULT) {
      out.nullValue();
    } else if (scalar != null && !isRepeated) {
      out.value(parsed == null ? scalar.zero() : (TypedValue) parsed);
    } else if (parsed != null) {
      value.writer().write(parsed, out);
    } else {
      value
          .writer()
          .write(isRepeated ? List.of() : Objects.requireNonNull(message).noValues(), out);
    }
  }
}
