package io.tidewater.jobs.table;

import io.tidewater.sinks.model.ViewDefinition;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Takes a view's table towards a query's columns without touching those of its rows. A column that
 * is new, or has a new type, is added under a hidden name until the rebuild is committed.
 *
 * @param wanted the query's columns and the {@link ViewColumns}
 */
record ViewSchema(Schema wanted, Table table) {
  private static final String NEW = ViewDefinition.HIDDEN + "new_";

  /** Whether readers already see exactly these columns. */
  boolean isShown() {
    return shapeOf(ViewDefinition.shown(wanted).columns())
        .equals(shapeOf(ViewDefinition.shown(table.schema()).columns()));
  }

  /** The wanted columns that the table lacks, even under a hidden name. */
  List<NestedField> missing() {
    return wanted.columns().stream().filter(column -> storeOf(column).isEmpty()).toList();
  }

  /** The table's columns that hold none of the wanted ones. */
  List<NestedField> surplus() {
    List<NestedField> kept =
        wanted.columns().stream().flatMap(column -> storeOf(column).stream()).toList();
    return table.schema().columns().stream().filter(column -> !kept.contains(column)).toList();
  }

  /** Adds what is missing. */
  void extend(Transaction transaction) {
    UpdateSchema update = transaction.updateSchema();
    // An earlier rebuild may have left a column of the plain hidden name, with another type.
    missing()
        .forEach(
            column -> {
              String name = NEW + column.name();
              while (table.schema().caseInsensitiveFindField(name) != null) {
                name = NEW + name;
              }
              update.addColumn(null, name, column.type());
            });
    update.commit();
  }

  /** Once nothing is missing: the id of each wanted column with its name, in their order. */
  Map<Integer, String> ids() {
    Map<Integer, String> ids = new LinkedHashMap<>();
    wanted
        .columns()
        .forEach(column -> ids.put(storeOf(column).orElseThrow().fieldId(), column.name()));
    return ids;
  }

  private Optional<NestedField> storeOf(NestedField column) {
    Pattern name = Pattern.compile("(" + NEW + ")*" + Pattern.quote(column.name()));
    return table.schema().columns().stream()
        .filter(stored -> name.matcher(stored.name()).matches())
        .filter(stored -> shapeOf(stored.type()).equals(shapeOf(column.type())))
        .min(Comparator.comparingInt(stored -> stored.name().length()));
  }

  private static Type shapeOf(List<NestedField> columns) {
    return shapeOf(
        Types.StructType.of(
            columns.stream()
                .map(column -> NestedField.optional(column.fieldId(), column.name(), column.type()))
                .toList()));
  }

  /** Equal for types that differ only in their field ids. */
  private static Type shapeOf(Type type) {
    return TypeUtil.assignFreshIds(type, new AtomicInteger()::incrementAndGet);
  }
}
