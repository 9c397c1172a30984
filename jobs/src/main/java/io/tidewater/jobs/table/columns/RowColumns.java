package io.tidewater.jobs.table.columns;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.table.WantedTable;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.RecordPart;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.format.internal.evolution.ReservedNames;
import io.tidewater.sinks.model.TableColumns;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * A pipeline's rows as a job writes them to a table that has been made ready.
 *
 * @param shape the file's, but with the table's types where those are wider, and requiring what it
 *     does
 * @param schema the same columns, with the table's field ids
 */
public record RowColumns(RowShape shape, Schema schema) implements Serializable {
  /** For the table that takes the decoded rows. */
  public static RowColumns of(Pipeline pipeline, Table table) {
    RowShape rows = pipeline.target().rows();
    Schema schema = WantedTable.schemaOf(rows);
    Types.StructType wanted = schema.asStruct();
    Types.StructType known = TableColumns.of(table, schema).known().asStruct();
    Set<String> required = new TreeSet<>(rows.required());
    known.fields().stream()
        .filter(NestedField::isRequired)
        .filter(field -> wanted.field(field.name()) != null)
        .forEach(field -> required.add(field.name()));
    required.addAll(pipeline.target().kind().aggregatedColumns().dedupeBy());
    RowShape shape =
        rows.requiring(required)
            .withColumns(
                rows.columns().stream()
                    .map(
                        column ->
                            column.withType(
                                StoredTypes.widened(column.type(), known.fieldType(column.name()))))
                    .toList());
    return new RowColumns(shape, TableColumns.of(table, WantedTable.schemaOf(shape)).identified());
  }

  /** The columns that an existing table gives a pipeline beside those that its file adds. */
  public static List<Column> inTable(Pipeline pipeline, Table table) {
    RowShape rows = pipeline.target().rows();
    Predicate<String> added = ReservedNames.addedTo(rows);
    Predicate<String> isOfFile =
        name ->
            rows.columnsAndUnstored().stream()
                .filter(column -> column.name().equalsIgnoreCase(name))
                .anyMatch(
                    column ->
                        column.part() != RecordPart.VALUE
                            || rows.computation().computes(column.name())
                            || rows.computation().unstored().contains(column));
    return StoredTypes.userColumns(TableColumns.of(table, new Schema()).known(), rows)
        .fields()
        .stream()
        .filter(field -> !isOfFile.test(field.name()))
        .map(
            field ->
                new Column(
                    field.name(),
                    field.type(),
                    List.of(ReservedNames.fieldOf(field.name(), added))))
        .toList();
  }
}
