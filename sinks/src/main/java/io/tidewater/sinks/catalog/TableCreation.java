package io.tidewater.sinks.catalog;

import io.tidewater.sinks.retry.Retry;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;

/**
 * Creates a table and its namespace, which another process may be doing too.
 *
 * @param properties they override the defaults
 */
@Internal
public record TableCreation(
    Schema schema, PartitionSpec spec, SortOrder order, Map<String, String> properties) {
  private static final int CREATION_ATTEMPTS = 5;
  private static final Map<String, String> DEFAULTS =
      Map.of(
          TableProperties.DEFAULT_FILE_FORMAT, "parquet",
          TableProperties.PARQUET_COMPRESSION, "zstd",
          TableProperties.DELETE_MODE, "merge-on-read",
          TableProperties.UPDATE_MODE, "merge-on-read",
          TableProperties.MERGE_MODE, "merge-on-read",
          TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true");

  /** The lowest format version that Tidewater writes and that has this type, and all its parts. */
  public static int formatFor(Type type) {
    return TypeUtil.find(
                type, part -> part.typeId() == Type.TypeID.TIMESTAMP_NANO || part.isVariantType())
            == null
        ? 2
        : 3;
  }

  /** Catalogs throw different exceptions when two jobs race, so this looks for the table. */
  public Table createOrLoad(Catalog catalog, TableIdentifier name) {
    if (catalog instanceof SupportsNamespaces namespaces) {
      createNamespace(namespaces, name.namespace());
    }
    // A racer can make this fail before its own table shows, as when both make the folder.
    return Retry.on(failure -> true).atMost(CREATION_ATTEMPTS).get(() -> attempt(catalog, name));
  }

  private Table attempt(Catalog catalog, TableIdentifier name) {
    Map<String, String> all = new HashMap<>(DEFAULTS);
    all.putAll(properties);
    try {
      return catalog
          .buildTable(name, schema)
          .withPartitionSpec(spec)
          .withSortOrder(order)
          .withProperties(all)
          .create();
    } catch (RuntimeException e) {
      return Catalogs.find(catalog, name).orElseThrow(() -> e);
    }
  }

  private static void createNamespace(SupportsNamespaces catalog, Namespace namespace) {
    if (namespace.isEmpty() || catalog.namespaceExists(namespace)) {
      return;
    }
    createNamespace(
        catalog, Namespace.of(Arrays.copyOf(namespace.levels(), namespace.length() - 1)));
    try {
      catalog.createNamespace(namespace);
    } catch (RuntimeException e) {
      if (!catalog.namespaceExists(namespace)) {
        throw e;
      }
    }
  }
}
