package io.tidewater.jobs.bans;

import io.tidewater.jobs.pipeline.Connections;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.Siblings;
import io.tidewater.jobs.table.columns.ScalarColumn;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.upkeep.ErasedSubjects;
import io.tidewater.sinks.upkeep.Erasure;
import io.tidewater.sinks.upkeep.SharedBans;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * The subjects that were erased from a pipeline with many tables as a whole. A table that is added
 * later is filled from the start of its topics, so it must take these bans on before its first row.
 *
 * <p>An erasure stores them before it looks for the tables, and a table reads them after it can be
 * found. So one of the two always sees the other.
 */
public record PipelineBans(String pipeline, Connections connections, Siblings.Namespaces namespaces)
    implements Serializable {
  /** Empty for a pipeline with one table. */
  public static Optional<PipelineBans> of(Pipeline table) {
    return Optional.ofNullable(table.siblings())
        .map(
            siblings -> new PipelineBans(table.name(), table.connections(), siblings.namespaces()));
  }

  /** Stores subjects by their {@link BanLabels}, in the namespace of each of these tables. */
  public void add(Catalog catalog, List<String> beside, Map<String, SharedBans.Values> lists) {
    // One that holds another secret's subjects must refuse before any is written.
    var unused = read(catalog);
    beside.stream()
        .map(table -> storeIn(TableIdentifier.parse(table).namespace()))
        .distinct()
        .forEach(store -> SharedBans.add(catalog, store, lists, connections.secret()));
  }

  /** Adds those that were stored under another name of the pipeline, which stay there too. */
  void copyFrom(Catalog catalog, String formerName) {
    for (Namespace namespace : namespaces.in(catalog)) {
      SharedBans.read(catalog, List.of(storeOf(formerName, namespace)), connections.secret())
          .copyTo(storeIn(namespace));
    }
  }

  /** The fields that subjects were erased by, for use by one thread. */
  public List<ErasedField> fields(Catalog catalog) {
    SharedBans bans = read(catalog);
    return bans.labels().stream()
        .flatMap(
            label ->
                BanLabels.fieldIn(label)
                    .map(path -> new ErasedField(path, bans.textsOf(label)))
                    .stream())
        .toList();
  }

  /**
   * Bans the subjects from each column of a table that has the name they were erased by.
   *
   * @return the refusal to write the table, if their hashes are not known for a column's type
   */
  public Optional<TableConflictException> imposeOn(
      Catalog catalog, String name, RowShape shape, Schema wanted) {
    SharedBans bans = read(catalog);
    if (bans.labels().isEmpty()) {
      return Optional.empty();
    }
    Table table = catalog.loadTable(TableIdentifier.parse(name));
    for (ScalarColumn column : ScalarColumn.allOf(table, wanted)) {
      for (String known : Stream.of(column.name(), column.nameToday()).distinct().toList()) {
        String label =
            BanLabels.ofColumn(known, BanLabels.formOf(table.schema().findType(column.fieldId())));
        if (bans.labels().contains(label)) {
          bans.imposeOn(
              name,
              column.fieldId(),
              isTokenized(column, shape)
                  ? List.of(label, BanLabels.ofColumn(known, BanLabels.TOKEN))
                  : List.of(label));
        } else if (bans.labels().stream()
                .anyMatch(each -> each.startsWith(BanLabels.prefixOf(known)))
            && ErasedSubjects.of(catalog, table, connections.secret())
                .within(Set.of(column.fieldId()))
                .isEmpty()) {
          return Optional.of(
              new TableConflictException(
                  "Subjects were erased from this pipeline by the column %s, and table %s has it with a type that they cannot be recognised in. Run those erasures again, now that the table exists. Nothing is lost."
                      .formatted(known, name)));
        }
      }
    }
    return Optional.empty();
  }

  private SharedBans read(Catalog catalog) {
    return SharedBans.read(
        catalog, namespaces.in(catalog).stream().map(this::storeIn).toList(), connections.secret());
  }

  private TableIdentifier storeIn(Namespace namespace) {
    return storeOf(pipeline, namespace);
  }

  private static TableIdentifier storeOf(String pipeline, Namespace namespace) {
    return TableIdentifier.of(
        namespace, pipeline.toLowerCase(Locale.ROOT).replaceAll("\\W", "_") + Erasure.TABLE_SUFFIX);
  }

  private static boolean isTokenized(ScalarColumn column, RowShape shape) {
    return shape.columns().stream()
        .anyMatch(each -> each.name().equals(column.name()) && each.options().tokenized());
  }
}
