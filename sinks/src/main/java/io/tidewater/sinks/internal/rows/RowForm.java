package io.tidewater.sinks.internal.rows;

import io.tidewater.sinks.internal.index.KeyEncoder;
import io.tidewater.sinks.internal.schema.Projection;
import io.tidewater.sinks.internal.schema.RowTypes;
import io.tidewater.sinks.internal.settings.SinkLayout;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** One of the schemas that a sink's rows come in. For use by one thread. */
public final class RowForm {
  private final SinkLayout layout;
  private final Schema columns;
  private final RowDataSerializer serializer;
  private final List<String> names;
  private final KeyEncoder keys;
  private final KeyEncoder mandatory;
  private final KeyEncoder versions;
  private final UnaryOperator<RowData> identity;
  private final List<RowData.FieldGetter> getters = new ArrayList<>();
  private final Map<RowForm, UnaryOperator<RowData>> projections = new HashMap<>();

  public RowForm(SinkLayout layout, Schema columns) {
    this.layout = layout;
    this.columns = columns;
    this.names = columns.columns().stream().map(NestedField::name).toList();
    this.serializer = new RowDataSerializer(RowTypes.rowType(columns));
    this.keys = new KeyEncoder(columns, layout.key());
    this.mandatory = new KeyEncoder(columns, layout.mandatoryKey());
    this.versions = new KeyEncoder(columns, layout.orderBy());
    this.identity = Projection.between(columns, layout.identity());
    for (LogicalType type : RowTypes.rowType(columns).getChildren()) {
      getters.add(RowData.createFieldGetter(type, getters.size()));
    }
  }

  public Schema columns() {
    return columns;
  }

  public byte[] key(RowData row) {
    if (mandatory.hasNull(row)) {
      throw new IllegalArgumentException(
          "A row for %s has a null in its key %s".formatted(layout.tableName(), layout.key()));
    }
    return keys.encode(row);
  }

  public byte[] version(RowData row) {
    return versions.encode(row);
  }

  /** The row's values of {@link SinkLayout#identity}. */
  public RowData identity(RowData row) {
    return identity.apply(row);
  }

  /** The row's values by column. A column that it lacks is null. */
  public Function<String, @Nullable Object> byName(RowData row) {
    return name -> {
      int position = names.indexOf(name);
      return position < 0 || row.isNullAt(position)
          ? null
          : getters.get(position).getFieldOrNull(row);
    };
  }

  public int arity() {
    return getters.size();
  }

  /** The row itself, or a copy that the next call overwrites. */
  public BinaryRowData binary(RowData row) {
    return serializer.toBinaryRow(row);
  }

  /** Puts a row of this form into one that is at least as wide. */
  public RowData convert(RowData row, RowForm other) {
    return other == this
        ? row
        : projections
            .computeIfAbsent(other, to -> Projection.between(columns, to.columns))
            .apply(row);
  }

  public @Nullable Object get(RowData row, int position) {
    return getters.get(position).getFieldOrNull(row);
  }
}
