package io.tidewater.testing.deployment.rig;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.FilterHolder;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;

/** Iceberg's own REST server in this JVM, over SQLite, with its tables in an object store. */
public final class RestCatalog implements AutoCloseable {
  private final JdbcCatalog backend = new JdbcCatalog();
  private final Server server = new Server();
  private final ServerConnector connector = new ServerConnector(server, 1, 1);
  private final ObjectStore store;

  /** Starts a catalog whose requests pass through the filters, which may demand a token. */
  public static RestCatalog start(Path folder, ObjectStore store, Filter... filters)
      throws Exception {
    return start(folder, store, RESTCatalogAdapter::new, filters);
  }

  /** The same, with an adapter that changes the answers, as to hand out credentials. */
  public static RestCatalog start(
      Path folder,
      ObjectStore store,
      Function<Catalog, RESTCatalogAdapter> adapter,
      Filter[] filters)
      throws Exception {
    RestCatalog catalog = new RestCatalog(Files.createDirectories(folder), store);
    ServletContextHandler context = new ServletContextHandler(ServletContextHandler.NO_SESSIONS);
    for (Filter filter : filters) {
      context.addFilter(new FilterHolder(filter), "/*", EnumSet.of(DispatcherType.REQUEST));
    }
    context.addServlet(
        new ServletHolder(new RESTCatalogServlet(adapter.apply(catalog.backend))), "/*");
    catalog.server.setHandler(context);
    catalog.server.start();
    return catalog;
  }

  private RestCatalog(Path folder, ObjectStore store) {
    this.store = store;
    Map<String, String> properties = new HashMap<>(store.propertiesWithKeys());
    properties.put("uri", "jdbc:sqlite:" + folder.resolve("catalog.db"));
    properties.put("warehouse", "s3://" + ObjectStore.BUCKET + "/warehouse");
    properties.put("jdbc.schema-version", "V1");
    // SQLite takes one writer at a time.
    properties.put("clients", "1");
    backend.initialize("rig", properties);
    connector.setHost("127.0.0.1");
    connector.setPort(Ports.free());
    server.addConnector(connector);
  }

  public String uri() {
    return "http://127.0.0.1:" + connector.getPort();
  }

  /** A pipeline file's {@code catalog}. S3's keys come from {@link ObjectStore#environment}. */
  public Map<String, String> properties() {
    Map<String, String> properties = new TreeMap<>(store.properties());
    properties.put("type", "rest");
    properties.put("uri", uri());
    return properties;
  }

  /** The catalog behind the server. It works while the server is cut. */
  public Catalog backend() {
    return backend;
  }

  public Table table(String name) {
    return backend.loadTable(TableIdentifier.parse(name));
  }

  /** Drops the connections, and refuses new ones. */
  public void cut() throws Exception {
    connector.stop();
  }

  public void bringBack() throws Exception {
    connector.start();
  }

  @Override
  public void close() throws Exception {
    server.stop();
    backend.close();
  }
}
