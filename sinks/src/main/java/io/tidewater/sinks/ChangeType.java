package io.tidewater.sinks;

import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** The Flink type of changes to one table. */
final class ChangeType extends TypeInformation<Change> {
  private static final long serialVersionUID = 1L;

  private final RowType rowType;

  ChangeType(RowType rowType) {
    this.rowType = rowType;
  }

  @Override
  public TypeSerializer<Change> createSerializer(SerializerConfig config) {
    return new ChangeSerializer(new RowDataSerializer(rowType));
  }

  @Override
  public Class<Change> getTypeClass() {
    return Change.class;
  }

  @Override
  public boolean isBasicType() {
    return false;
  }

  @Override
  public boolean isTupleType() {
    return false;
  }

  @Override
  public boolean isKeyType() {
    return false;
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
  public boolean canEqual(Object other) {
    return other instanceof ChangeType;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ChangeType type && rowType.equals(type.rowType);
  }

  @Override
  public int hashCode() {
    return rowType.hashCode();
  }

  @Override
  public String toString() {
    return "Change<" + rowType + ">";
  }
}
