package io.tidewater.jobs.table;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.sinks.catalog.TableCreation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;

/** Creates a table that does not exist yet. */
record NewTable(WantedTable wanted) {
  TableIdentifier identifier() {
    return TableIdentifier.parse(wanted.settings().name());
  }

  List<String> changes(Catalog catalog) {
    List<String> changes = new ArrayList<>();
    Namespace namespace = identifier().namespace();
    if (catalog instanceof SupportsNamespaces namespaces
        && !namespaces.namespaceExists(namespace)) {
      changes.add("create namespace " + namespace);
    }
    changes.add("create table " + identifier() + " (" + layout() + ")");
    return List.copyOf(changes);
  }

  Table createOrLoad(Catalog catalog) {
    Map<String, String> properties = new HashMap<>();
    wanted
        .unique()
        .forEach(
            column ->
                properties.put(
                    TableProperties.PARQUET_DICT_ENCODING_ENABLED_COLUMN_PREFIX + column, "false"));
    properties.putAll(wanted.properties(Map.of()));
    properties.put(TableProperties.FORMAT_VERSION, String.valueOf(layout().formatVersion()));
    Schema schema = wanted.schema();
    return new TableCreation(schema, spec(schema), sortOrder(schema), properties)
        .createOrLoad(catalog, identifier());
  }

  private TableLayout layout() {
    return TableLayout.of(wanted.settings(), TableCreation.formatFor(wanted.schema().asStruct()));
  }

  private PartitionSpec spec(Schema schema) {
    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
    PartitionNames names = new PartitionNames(schema);
    for (Pipeline.PartitionField field : wanted.settings().partitionBy()) {
      String column = field.column();
      TableLayout.Transform transform = TableLayout.Transform.parse(field.transform());
      String name = names.take(field);
      switch (transform.name()) {
        case "identity" -> spec.identity(column, name);
        case "year" -> spec.year(column, name);
        case "month" -> spec.month(column, name);
        case "day" -> spec.day(column, name);
        case "hour" -> spec.hour(column, name);
        case "bucket" -> spec.bucket(column, transform.number(), name);
        case "truncate" -> spec.truncate(column, transform.number(), name);
        default -> throw new IllegalArgumentException("Unknown transform " + field.transform());
      }
    }
    return spec.build();
  }

  private SortOrder sortOrder(Schema schema) {
    SortOrder.Builder order = SortOrder.builderFor(schema);
    for (Pipeline.SortField field : wanted.settings().sortBy()) {
      if (field.descending()) {
        order.desc(field.column());
      } else {
        order.asc(field.column());
      }
    }
    return order.build();
  }
}
