package io.tidewater.sinks.sql;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.TemporaryClassLoaderContext;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;

/** What a {@code CREATE TABLE} statement says. */
final class DeclaredTable {
  private final DynamicTableFactory.Context context;

  DeclaredTable(DynamicTableFactory.Context context) {
    this.context = context;
  }

  /** Throws if one is unknown, missing or malformed. */
  ReadableConfig options() {
    var helper = FactoryUtil.createTableFactoryHelper(new TidewaterConnector(), context);
    helper.validateExcept(TidewaterConnector.CATALOG_PREFIX);
    return helper.getOptions();
  }

  /** The Iceberg table's. */
  String name() {
    return options().get(TidewaterConnector.TABLE_NAME);
  }

  Map<String, String> catalog() {
    Map<String, String> properties = new HashMap<>();
    context
        .getCatalogTable()
        .getOptions()
        .forEach(
            (key, value) -> {
              if (key.startsWith(TidewaterConnector.CATALOG_PREFIX)) {
                properties.put(key.substring(TidewaterConnector.CATALOG_PREFIX.length()), value);
              }
            });
    if (!properties.containsKey(CatalogUtil.ICEBERG_CATALOG_TYPE)
        && !properties.containsKey(CatalogProperties.CATALOG_IMPL)) {
      throw refusal(
          "it names no catalog. Set 'catalog.type', and the catalog's other properties likewise.");
    }
    return properties;
  }

  RowType type() {
    return (RowType) context.getPhysicalRowDataType().getLogicalType();
  }

  List<String> primaryKey() {
    return context
        .getCatalogTable()
        .getResolvedSchema()
        .getPrimaryKey()
        .map(UniqueConstraint::getColumns)
        .orElse(List.of());
  }

  boolean isBatch() {
    return context.getConfiguration().get(ExecutionOptions.RUNTIME_MODE)
        == RuntimeExecutionMode.BATCH;
  }

  /**
   * Iceberg finds its classes through the thread, which in the SQL client lacks the user's jars.
   */
  <T> T withUsersJars(Supplier<T> work) {
    try (var unused = TemporaryClassLoaderContext.of(context.getClassLoader())) {
      return work.get();
    }
  }

  ValidationException refusal(String reason) {
    return new ValidationException(
        "Cannot use table %s: %s".formatted(context.getObjectIdentifier().getObjectName(), reason));
  }
}
