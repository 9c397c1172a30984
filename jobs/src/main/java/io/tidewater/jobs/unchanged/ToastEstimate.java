package io.tidewater.jobs.unchanged;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnOptions;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.format.internal.debezium.ChangeOutline;
import io.tidewater.operators.format.internal.debezium.ChangeOutline.Fields;
import io.tidewater.operators.format.internal.debezium.ChangeOutline.Kind;
import io.tidewater.sinks.variant.VariantValues;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.types.variant.BinaryVariant;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.variants.VariantPrimitive;
import org.jspecify.annotations.Nullable;

/**
 * Tells which arrays, vectors and geometries of a row PostgreSQL may have stored out of line. It
 * moves a row's values there, the largest first, until the row has about 2,000 bytes. Debezium has
 * no marker for most of these types, and sends a null when such a value is unchanged.
 */
final class ToastEstimate {
  /** A row of more than this does not stay whole. It leaves room for headers. */
  static final int ROW_BYTES = 1900;

  /** A smaller value moves only in a row that has seven more of its size. */
  static final int SMALLEST_BYTES = 256;

  private static final long LENGTH_BYTES = 4;

  /** How a column's unchanged value can arrive. */
  enum Unchanged {
    AS_MARKER,
    /** The schema does not tell {@code text[]} from {@code inet[]}, nor the sizes of integers. */
    AS_MARKER_OR_NULL,
    AS_NULL
  }

  private final ChangeOutliner outlines;
  private final Set<String> lifted;

  /** The variants that are read from JSON text, which has a marker. */
  private final Set<String> fromText;

  ToastEstimate(ChangeTopics topics, ChangeOutliner outlines) {
    this.outlines = outlines;
    this.fromText =
        topics.shape().readColumns().stream()
            .filter(column -> ColumnOptions.JSON.equals(column.options().format()))
            .map(Column::name)
            .collect(Collectors.toSet());
    this.lifted =
        topics.shape().readColumns().stream()
            .filter(column -> column.from().size() > 1)
            .map(Column::name)
            .collect(Collectors.toSet());
  }

  Unchanged wayOf(NestedField column) {
    if (column.type().isListType()) {
      return switch (column.type().asListType().elementType().typeId()) {
        case DATE, UUID, BINARY -> Unchanged.AS_MARKER;
        case STRING, INTEGER, LONG -> Unchanged.AS_MARKER_OR_NULL;
        default -> Unchanged.AS_NULL;
      };
    } else if (column.type().isStructType()) {
      // A geometry or a sparse vector. A struct of numbers alone is always small.
      return column.type().asStructType().fields().stream()
              .anyMatch(field -> !isFixed(field.type()))
          ? Unchanged.AS_NULL
          : Unchanged.AS_MARKER;
    } else if (column.type().isVariantType() && !fromText.contains(column.name())) {
      return Unchanged.AS_MARKER_OR_NULL;
    }
    return lifted.contains(column.name()) && !isFixed(column.type())
        ? Unchanged.AS_MARKER_OR_NULL
        : Unchanged.AS_MARKER;
  }

  /** Whether the column can hold a value that arrives as null. */
  boolean isWatched(NestedField column) {
    return wayOf(column) != Unchanged.AS_MARKER || isExtra(column);
  }

  /** The bytes of each field that can arrive as null, and is not too small to move. */
  Map<String, Long> candidates(NamedRow row) {
    Map<String, Long> sizes = new HashMap<>();
    List<NestedField> columns = row.form().schema.columns();
    for (int i = 0; i < columns.size(); i++) {
      if (isExtra(columns.get(i)) && row.get(i) instanceof StringData extra) {
        sizes.putAll(candidates(outlines.ofExtra(extra.toBytes())));
      } else if (mayArriveAsNull(row.get(i), columns.get(i))) {
        sizes.merge(
            row.form().fields.get(i), bytes(row.get(i), row.form().types.get(i)), Long::sum);
      }
    }
    sizes.values().removeIf(bytes -> bytes < SMALLEST_BYTES);
    return sizes;
  }

  private boolean mayArriveAsNull(@Nullable Object value, NestedField column) {
    return value != null
        && isWatched(column)
        && !(value instanceof BinaryVariant variant
            && !lifted.contains(column.name())
            && VariantValues.toIceberg(variant).value() instanceof VariantPrimitive)
        && (!(value instanceof ArrayData array)
            || UnmarkedArrays.mayInclude(array, column.type().asListType().elementType()));
  }

  /** The fields that may be out of line, and then arrive as null. */
  Set<String> fieldsOf(NamedRow row) {
    Map<String, Long> candidates = candidates(row);
    if (candidates.isEmpty()) {
      return Set.of();
    }
    List<Long> all = new ArrayList<>();
    List<NestedField> columns = row.form().schema.columns();
    for (int i = 0; i < columns.size(); i++) {
      if (isExtra(columns.get(i)) && row.get(i) instanceof StringData extra) {
        outlines
            .ofExtra(extra.toBytes())
            .byName()
            .values()
            .forEach(value -> all.add(value.bytes()));
      } else if (!isSystem(columns.get(i))) {
        all.add(bytes(row.get(i), row.form().types.get(i)));
      }
    }
    return moved(candidates, all);
  }

  /** The same, for a change that may not decode. */
  static Set<String> fieldsOf(Fields row) {
    return moved(
        candidates(row), row.byName().values().stream().map(ChangeOutline.Value::bytes).toList());
  }

  private static Map<String, Long> candidates(Fields row) {
    Map<String, Long> sizes = new HashMap<>();
    row.byName()
        .forEach(
            (name, value) -> {
              if (value.kind() == Kind.NESTED && value.bytes() >= SMALLEST_BYTES) {
                sizes.put(name, value.bytes());
              }
            });
    return sizes;
  }

  /** When a value's turn comes, all larger ones have moved or been compressed to its size. */
  private static Set<String> moved(Map<String, Long> candidates, List<Long> all) {
    Set<String> moved = new HashSet<>();
    candidates.forEach(
        (field, size) -> {
          if (size > ROW_BYTES
              || all.stream().mapToLong(other -> Math.min(other, size)).sum() > ROW_BYTES) {
            moved.add(field);
          }
        });
    return moved;
  }

  private static boolean isSystem(NestedField column) {
    return Stream.of(SystemColumns.KAFKA, SystemColumns.CHANGE_LOG, SystemColumns.HISTORY)
        .flatMap(List::stream)
        .anyMatch(system -> system.name().equals(column.name()));
  }

  private static boolean isExtra(NestedField column) {
    return column.name().equals(SystemColumns.EXTRA.name());
  }

  private static boolean isFixed(Type type) {
    return type.isPrimitiveType()
        && type.typeId() != Type.TypeID.STRING
        && type.typeId() != Type.TypeID.BINARY;
  }

  private static long bytes(@Nullable Object value, LogicalType type) {
    if (value == null) {
      return 0;
    } else if (value instanceof StringData text) {
      return LENGTH_BYTES + text.toBytes().length;
    } else if (value instanceof byte[] bytes) {
      return LENGTH_BYTES + bytes.length;
    } else if (value instanceof BinaryVariant variant) {
      // A small number takes three bytes there, and up to eight in the source.
      return 3L * variant.getValue().length;
    } else if (value instanceof ArrayData array) {
      return bytesOfAll(array, type.getChildren().get(0));
    } else if (value instanceof MapData map) {
      return bytesOfAll(map.keyArray(), type.getChildren().get(0))
          + bytesOfAll(map.valueArray(), type.getChildren().get(1));
    } else if (value instanceof RowData struct) {
      long sum = 0;
      for (int i = 0; i < struct.getArity(); i++) {
        LogicalType field = type.getChildren().get(i).copy(true);
        sum += bytes(RowData.createFieldGetter(field, i).getFieldOrNull(struct), field);
      }
      return sum;
    } else if (value instanceof DecimalData decimal) {
      return 2 * LENGTH_BYTES + decimal.toBigDecimal().precision() / 2;
    }
    // A declared column may be narrower than the source's.
    return value instanceof Boolean ? 1 : Long.BYTES;
  }

  private static long bytesOfAll(ArrayData array, LogicalType element) {
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(element.copy(true));
    long sum = 0;
    for (int i = 0; i < array.size(); i++) {
      sum += bytes(getter.getElementOrNull(array, i), element);
    }
    return sum;
  }
}
