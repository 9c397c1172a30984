package io.tidewater.sinks.internal.merge;

import io.tidewater.sinks.internal.rows.RowForm;
import io.tidewater.sinks.internal.schema.ExtraFields;
import io.tidewater.sinks.internal.schema.Projection;
import io.tidewater.sinks.internal.schema.RowTypes;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.model.TableColumns;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** The columns of a table whose rows are merged: all but the last of its files' form. */
public final class MergedColumns {
  private static final int NONE = -1;

  private final RowForm form;
  private final boolean isPartial;
  private final boolean isMirror;
  private final List<NestedField> columns;
  private final @Nullable Object[] blanks;
  private final List<Comparator<@Nullable Object>> orders = new ArrayList<>();
  private final Map<String, Integer> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final int[] byId;
  private final int extra;

  /** The form is that of {@code RowForms.ofMerged}. */
  public MergedColumns(RowForm form, SinkLayout layout, Table table) {
    this.form = form;
    this.isPartial = layout.isPartial();
    this.isMirror = layout.isMirror();
    this.columns = form.columns().columns().subList(0, form.arity() - 1);
    this.blanks = new Object[columns.size()];
    this.byId = new int[form.columns().highestFieldId() + 1];
    NestedField extraColumn = ExtraFields.columnIn(form.columns());
    this.extra = extraColumn == null ? NONE : columns.indexOf(extraColumn);
    Arrays.fill(byId, NONE);
    RowType type = RowTypes.rowType(form.columns());
    for (int i = 0; i < columns.size(); i++) {
      NestedField column = columns.get(i);
      blanks[i] = column.writeDefault() == null ? null : Projection.writeDefault(column);
      orders.add(ValueOrder.of(type.getTypeAt(i)));
      byName.put(column.name(), i);
      byId[column.fieldId()] = i;
    }
    // Another engine may have renamed a column, while its field in _extra keeps the name.
    for (NestedField written : TableColumns.of(table, new Schema()).known().columns()) {
      if (positionOf(written.fieldId()) != NONE) {
        byName.putIfAbsent(written.name(), positionOf(written.fieldId()));
      }
    }
  }

  public RowForm form() {
    return form;
  }

  /** Negative if there is no such column. */
  public int positionOf(int fieldId) {
    return fieldId >= 0 && fieldId < byId.length ? byId[fieldId] : NONE;
  }

  /** Whether an event has given the column a value that is not null, there or in {@code _extra}. */
  public boolean hasValue(VersionedRow row, int position) {
    return (row.carries(position) && row.values()[position] != null)
        || row.fields().keySet().stream().anyMatch(name -> ownerOf(name) == position);
  }

  /** Whether an event has carried each of the columns. */
  public boolean isWhole(VersionedRow row) {
    return IntStream.range(0, size()).allMatch(row::carries);
  }

  boolean isPartial() {
    return isPartial;
  }

  /** Whether each null in a row that was written whole is known to be a value. */
  boolean areWholeRowsComplete() {
    return !isPartial || isMirror;
  }

  int size() {
    return columns.size();
  }

  NestedField get(int position) {
    return columns.get(position);
  }

  /** Negative if there is no {@code _extra}. */
  int extra() {
    return extra;
  }

  /**
   * The column whose newer value replaces a field of {@code _extra}: the one of its name, which
   * could not hold it, or else {@code _extra} as a whole.
   */
  int ownerOf(String field) {
    return byName.getOrDefault(field, extra);
  }

  /** What a column holds while no event has carried it. */
  @Nullable Object blank(int position) {
    return blanks[position];
  }

  boolean needsValue(int position) {
    return columns.get(position).isRequired() && blanks[position] == null;
  }

  /** Whether the value is the one that files from before the column read as. */
  boolean isInitial(int position, Object value) {
    NestedField column = columns.get(position);
    return column.initialDefault() != null
        && compare(position, value, Projection.initialDefault(column)) == 0;
  }

  int compare(int position, @Nullable Object one, @Nullable Object other) {
    return orders.get(position).compare(one, other);
  }
}
