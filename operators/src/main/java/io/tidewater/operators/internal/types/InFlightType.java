package io.tidewater.operators.internal.types;

import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.jspecify.annotations.Nullable;

/** The type of immutable values that pass between operators and are never kept in state. */
public final class InFlightType<T> extends TypeInformation<T> {
  private static final long serialVersionUID = 1L;

  private final Class<T> type;
  private final Codec<T> codec;

  public InFlightType(Class<T> type, Codec<T> codec) {
    this.type = type;
    this.codec = codec;
  }

  @Override
  public TypeSerializer<T> createSerializer(SerializerConfig config) {
    return new InFlightSerializer<>(codec.duplicate());
  }

  @Override
  public Class<T> getTypeClass() {
    return type;
  }

  @Override
  public int getArity() {
    return 1;
  }

  @Override
  public int getTotalFields() {
    return 1;
  }

  @Override
  public boolean isKeyType() {
    return false;
  }

  @Override
  public boolean isTupleType() {
    return false;
  }

  @Override
  public boolean isBasicType() {
    return false;
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof InFlightType;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof InFlightType<?> that && codec.equals(that.codec);
  }

  @Override
  public int hashCode() {
    return codec.hashCode();
  }

  @Override
  public String toString() {
    return type.getSimpleName();
  }
}
