package io.tidewater.sinks.catalog;

import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;

/** Opens Iceberg catalogs by their properties. */
public final class Catalogs {

  /** The property with the catalog's name. A JDBC catalog keeps its tables under that name. */
  public static final String NAME = "name";

  /** The name of a catalog whose properties give none. */
  public static final String DEFAULT_NAME = "tidewater";

  /** With this property, all who open a catalog with the same properties in a process share it. */
  public static final String SHARED = "tidewater.shared";

  private static final String HADOOP_PREFIX = "hadoop.";

  private Catalogs() {}

  /**
   * Opens a catalog. Properties that begin with {@code hadoop.} also go, without that prefix, into
   * its Hadoop configuration. A warehouse on S3 needs no {@code io-impl}, and a password in a
   * {@code jdbc:} URI shows in no error.
   */
  public static OpenCatalog open(Map<String, String> given) {
    return given.containsKey(SHARED)
        ? SharedCatalogs.open(given, () -> openOwn(given))
        : openOwn(given);
  }

  private static OpenCatalog openOwn(Map<String, String> given) {
    Map<String, String> properties = CatalogSettings.complete(given);
    String uri = properties.getOrDefault(CatalogProperties.URI, "");
    if (uri.startsWith("jdbc:")) {
      JdbcSettings.loadDriver(uri);
    }
    Configuration hadoop = new Configuration();
    properties.forEach(
        (key, value) -> {
          if (key.startsWith(HADOOP_PREFIX)) {
            hadoop.set(key.substring(HADOOP_PREFIX.length()), value);
          }
        });
    String name = properties.getOrDefault(NAME, DEFAULT_NAME);
    if (!CatalogSettings.isRest(properties)) {
      return new OpenCatalog(CatalogUtil.buildIcebergCatalog(name, properties, hadoop));
    }
    RenewingRestCatalog rest = new RenewingRestCatalog();
    OpenCatalog open = new OpenCatalog(rest);
    try {
      rest.setConf(hadoop);
      rest.initialize(name, properties);
      return open;
    } catch (RuntimeException e) {
      open.close();
      throw e;
    }
  }

  /** Loads a table. The result is empty if the table or its namespace does not exist. */
  public static Optional<Table> find(Catalog catalog, TableIdentifier name) {
    try {
      return Optional.of(catalog.loadTable(name));
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      return Optional.empty();
    }
  }

  /** The same, by a dot-separated name. */
  public static Optional<Table> find(Catalog catalog, String name) {
    return find(catalog, TableIdentifier.parse(name));
  }

  /** A catalog that its user must close. */
  public static final class OpenCatalog implements AutoCloseable {
    private final Catalog catalog;
    private final Runnable close;
    private final Runnable distrust;

    /** One that its user has to itself. */
    public OpenCatalog(Catalog catalog) {
      this(catalog, () -> closeOwn(catalog), () -> {});
    }

    OpenCatalog(Catalog catalog, Runnable close, Runnable distrust) {
      this.catalog = catalog;
      this.close = close;
      this.distrust = distrust;
    }

    /** The catalog. */
    public Catalog catalog() {
      return catalog;
    }

    /** Says that it has failed, so that the next to open a {@link #SHARED} one connects afresh. */
    public void distrust() {
      distrust.run();
    }

    @Override
    public void close() {
      close.run();
    }

    private static void closeOwn(Catalog catalog) {
      if (catalog instanceof AutoCloseable closeable) {
        try {
          closeable.close();
        } catch (Exception e) {
          throw new IllegalStateException("Could not close catalog " + catalog.name(), e);
        }
      }
    }
  }
}
