package io.tidewater.jobs.table;

import io.tidewater.jobs.pipeline.IcebergTypes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Finds why rows of one schema cannot be written, by name, to a table of another. */
final class SchemaFit {
  private final List<String> differences = new ArrayList<>();

  private SchemaFit() {}

  static List<String> differences(WantedTable wanted, Schema table) {
    SchemaFit fit = new SchemaFit();
    List<NestedField> expected =
        wanted.schema().columns().stream()
            .filter(
                field ->
                    !wanted.added().contains(field.name())
                        || table.asStruct().caseInsensitiveField(field.name()) != null)
            .toList();
    fit.compareFields("", expected, table.asStruct());
    for (NestedField stored : table.columns()) {
      if (stored.isRequired() && wanted.nullable().contains(stored.name())) {
        fit.differences.add(
            "column "
                + stored.name()
                + " is required in the table, but "
                + (wanted.rollup() == null ? "is often null" : "must be optional in a rollup"));
      }
    }
    return fit.differences;
  }

  private void compareFields(String prefix, List<NestedField> fields, Types.StructType table) {
    Set<String> filled = new HashSet<>();
    for (NestedField field : fields) {
      String name = prefix + field.name();
      NestedField stored = table.field(field.name());
      if (stored == null) {
        NestedField similar = table.caseInsensitiveField(field.name());
        differences.add(
            "the table has no column "
                + name
                + (similar == null ? "" : " (it has " + prefix + similar.name() + ")"));
        filled.add(similar == null ? field.name() : similar.name());
        continue;
      }
      filled.add(field.name());
      // A required top-level column is no obstacle: a record without it becomes a dead letter.
      if (!prefix.isEmpty() && stored.isRequired() && field.isOptional()) {
        differences.add(name + " is required in the table, but nested values may be null");
      }
      compareTypes(name, field.type(), stored.type());
    }
    for (NestedField stored : table.fields()) {
      if (stored.isRequired() && !filled.contains(stored.name())) {
        differences.add(
            "the table requires column " + prefix + stored.name() + ", which the file lacks");
      }
    }
  }

  private void compareTypes(String name, Type rows, Type table) {
    if (rows.isNestedType() && rows.typeId() == table.typeId()) {
      compareFields(
          name + ".",
          rows.asNestedType().fields(),
          Types.StructType.of(table.asNestedType().fields()));
    } else if (!rows.equals(table)) {
      differences.add(
          "column %s is %s in the table, but %s in the pipeline"
              .formatted(name, IcebergTypes.name(table), IcebergTypes.name(rows)));
    }
  }
}
