package io.tidewater.jobs.table;

import io.tidewater.sinks.catalog.TableCreation;
import io.tidewater.sinks.model.TableColumns;
import io.tidewater.streams.internal.table.IcebergTypes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** What a table must gain to take rows of a schema, by name, and why it cannot if it cannot. */
public final class SchemaFit {
  private record Addition(@Nullable String parent, String path, NestedField field) {}

  private record Widening(int id, String path, Type.PrimitiveType type) {}

  /**
   * What may be done to each top-level column, by its name.
   *
   * @param mayGrow whether it may be added, gain fields or be widened
   * @param mustEqual whether the table's type may not even be wider
   */
  public record Leeway(Predicate<String> mayGrow, Predicate<String> mustEqual) {}

  private final List<String> differences = new ArrayList<>();
  private final List<String> requiredParts = new ArrayList<>();
  private final List<Addition> additions = new ArrayList<>();
  private final List<Widening> widenings = new ArrayList<>();
  private final Schema table;
  private final Leeway leeway;

  /**
   * Compares them.
   *
   * @param known the table's schema under the names that the rows use
   */
  public SchemaFit(Schema rows, Schema known, Schema table, Leeway leeway) {
    this.table = table;
    this.leeway = leeway;
    compareFields(null, "", rows.columns(), known.asStruct(), null);
  }

  public List<String> differences() {
    return differences;
  }

  /** The paths of the nested values that the table requires, and that rows may lack. */
  List<String> requiredParts() {
    return requiredParts;
  }

  public List<String> changes() {
    return Stream.concat(
            additions.stream()
                .map(
                    each ->
                        "add column "
                            + each.path
                            + " ("
                            + IcebergTypes.name(each.field.type())
                            + ")"),
            widenings.stream().map(each -> "widen column " + each.path + " to " + each.type))
        .toList();
  }

  /** The columns to add whose types this format version lacks, each named by its path. */
  List<NestedField> additionsBeyond(int formatVersion) {
    return additions.stream()
        .filter(each -> TableCreation.formatFor(each.field.type()) > formatVersion)
        .map(each -> NestedField.optional(each.field.fieldId(), each.path, each.field.type()))
        .toList();
  }

  /** How many columns would be added, counting each that is nested in one. */
  public int addedFields() {
    return additions.stream().mapToInt(each -> leaves(each.field.type())).sum();
  }

  public void applyTo(Transaction transaction) {
    if (!additions.isEmpty() || !widenings.isEmpty()) {
      UpdateSchema update = transaction.updateSchema();
      additions.forEach(
          each -> update.addColumn(each.parent, each.field.name(), each.field.type()));
      widenings.forEach(each -> update.updateColumn(table.findColumnName(each.id), each.type));
      update.commit();
    }
  }

  private void compareFields(
      @Nullable String top,
      String prefix,
      List<NestedField> fields,
      Types.StructType known,
      @Nullable NestedField holder) {
    Set<String> filled = new HashSet<>();
    for (NestedField field : fields) {
      String column = top == null ? field.name() : top;
      String path = prefix + field.name();
      NestedField stored = known.field(field.name());
      if (stored == null) {
        filled.add(addMissing(column, path, field, holder));
        continue;
      }
      filled.add(field.name());
      if (top != null && stored.isRequired() && field.isOptional()) {
        requiredParts.add(path);
      }
      compareTypes(column, path, field.type(), stored);
    }
    for (NestedField stored : known.fields()) {
      if (stored.isRequired() && stored.writeDefault() == null && !filled.contains(stored.name())) {
        differences.add(
            "the table requires column " + prefix + stored.name() + ", which the file lacks");
      }
    }
  }

  /** Returns the name of the table's field that stands in the way, or else the field's own. */
  private String addMissing(
      String column, String path, NestedField field, @Nullable NestedField holder) {
    Types.StructType siblings =
        holder == null ? table.asStruct() : table.findType(holder.fieldId()).asStructType();
    NestedField similar =
        siblings.fields().stream()
            .filter(each -> each.name().equalsIgnoreCase(field.name()))
            .findFirst()
            .orElse(null);
    if (similar != null && similar.name().equals(field.name())) {
      differences.add(
          "the table's column %s was renamed from another that is still read; to match columns by today's names, unset the table property %s"
              .formatted(path, TableColumns.NAMES));
    } else if (similar != null) {
      differences.add(
          "the table has no column %s (it has %s)"
              .formatted(path, table.findColumnName(similar.fieldId())));
    } else if (leeway.mayGrow.test(column)) {
      additions.add(
          new Addition(
              holder == null ? null : table.findColumnName(holder.fieldId()), path, field));
    } else {
      differences.add("the table has no column " + path);
    }
    return similar == null ? field.name() : similar.name();
  }

  private void compareTypes(String column, String path, Type rows, NestedField stored) {
    Type type = stored.type();
    if (rows.isNestedType() && rows.typeId() == type.typeId()) {
      compareFields(
          column,
          path + ".",
          rows.asNestedType().fields(),
          Types.StructType.of(type.asNestedType().fields()),
          stored);
      return;
    }
    boolean mayDiffer =
        rows.isPrimitiveType() && type.isPrimitiveType() && !leeway.mustEqual.test(column);
    if (rows.equals(type)
        || (mayDiffer && TypeUtil.isPromotionAllowed(rows, type.asPrimitiveType()))) {
      return;
    }
    if (mayDiffer
        && leeway.mayGrow.test(column)
        && !isMapKey(stored)
        && TypeUtil.isPromotionAllowed(type, rows.asPrimitiveType())) {
      widenings.add(new Widening(stored.fieldId(), path, rows.asPrimitiveType()));
    } else {
      differences.add(
          "column %s is %s in the table, but %s in the pipeline"
              .formatted(path, IcebergTypes.name(type), IcebergTypes.name(rows)));
    }
  }

  private boolean isMapKey(NestedField field) {
    Integer parent = TypeUtil.indexParents(table.asStruct()).get(field.fieldId());
    return parent != null
        && table.findType(parent) instanceof Types.MapType map
        && map.keyId() == field.fieldId();
  }

  private static int leaves(Type type) {
    return type.isNestedType()
        ? type.asNestedType().fields().stream().mapToInt(field -> leaves(field.type())).sum()
        : 1;
  }
}
