package io.tidewater.sinks.catalog;

import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;

/** Completes a catalog's properties where Iceberg's defaults would fail. */
final class CatalogSettings {
  private static final String S3_FILE_IO = "org.apache.iceberg.aws.s3.S3FileIO";
  private static final String HADOOP_S3 = "org/apache/hadoop/fs/s3a/S3AFileSystem.class";

  private CatalogSettings() {}

  static Map<String, String> complete(Map<String, String> given) {
    Map<String, String> properties = new HashMap<>(given);
    String uri = given.getOrDefault(CatalogProperties.URI, "");
    if (uri.startsWith("jdbc:")) {
      JdbcSettings.movePasswords(properties, uri);
      JdbcSettings.addDefaults(properties, uri);
    }
    if (isRest(given)) {
      // A wait on a socket cannot be interrupted, and the client's own three minutes are as long as
      // Flink waits for a cancelled task before it kills the TaskManager.
      properties.putIfAbsent("rest.client.connection-timeout-ms", "20000");
      properties.putIfAbsent("rest.client.socket-timeout-ms", "60000");
    }
    String warehouse = given.getOrDefault(CatalogProperties.WAREHOUSE_LOCATION, "");
    if (warehouse.matches("s3[an]?://.*")) {
      if (is(given, "hadoop", CatalogUtil.ICEBERG_CATALOG_HADOOP)
          && !given.containsKey(CatalogProperties.LOCK_IMPL)) {
        throw new IllegalArgumentException(
            "A Hadoop catalog commits by renaming a file, and on S3 two commits can then overwrite each other. Set the catalog's type to rest, jdbc, glue or hive.");
      }
      // The others default to Hadoop's file systems. A REST catalog chooses for each table.
      if (!isRest(given) && !(warehouse.startsWith("s3a:") && hasHadoopS3())) {
        properties.putIfAbsent(CatalogProperties.FILE_IO_IMPL, S3_FILE_IO);
      }
    }
    return properties;
  }

  static boolean isRest(Map<String, String> properties) {
    return is(properties, "rest", CatalogUtil.ICEBERG_CATALOG_REST);
  }

  private static boolean is(Map<String, String> properties, String type, String implementation) {
    return properties.containsKey(CatalogProperties.CATALOG_IMPL)
        ? implementation.equals(properties.get(CatalogProperties.CATALOG_IMPL))
        : type.equalsIgnoreCase(properties.get(CatalogUtil.ICEBERG_CATALOG_TYPE));
  }

  private static boolean hasHadoopS3() {
    return CatalogSettings.class.getClassLoader().getResource(HADOOP_S3) != null;
  }
}
