package io.tidewater.sinks.upkeep;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.LocalFileIO;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.rest.CatalogHandlers;
import org.apache.iceberg.rest.RESTCatalogProperties.SnapshotMode;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequestParser;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.rest.responses.ErrorResponseParser;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.apache.iceberg.rest.responses.LoadTableResponseParser;
import org.apache.iceberg.shaded.com.fasterxml.jackson.databind.JsonNode;
import org.apache.iceberg.util.JsonUtil;

/** Iceberg's own handlers of the REST protocol, for the tables of a local catalog. */
final class RestServer implements AutoCloseable {
  /** Runs once, when the next commit has arrived and before it is looked at. */
  final AtomicReference<Runnable> beforeCommit = new AtomicReference<>(() -> {});

  /** Whether to apply the next commit, and then answer as a gateway that has timed out. */
  final AtomicBoolean losesAnswer = new AtomicBoolean();

  volatile Supplier<Map<String, String>> tableConfig = Map::of;
  private final Catalogs.OpenCatalog open;
  private final HttpServer server;

  RestServer(Path root) throws IOException {
    open = Catalogs.open(Warehouse.local(root));
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::handle);
    server.start();
  }

  /** The catalog behind the server. */
  Catalog catalog() {
    return open.catalog();
  }

  Map<String, String> properties() {
    return Map.of(
        "type", "rest",
        "uri", "http://127.0.0.1:" + server.getAddress().getPort(),
        "io-impl", LocalFileIO.class.getName(),
        "snapshot-loading-mode", "refs",
        "rest-metrics-reporting-enabled", "false");
  }

  private void handle(HttpExchange exchange) throws IOException {
    int status = 200;
    String answer;
    try {
      answer = answer(exchange);
    } catch (RuntimeException e) {
      status =
          e instanceof CommitFailedException ? 409 : e instanceof NoSuchTableException ? 404 : 504;
      answer =
          ErrorResponseParser.toJson(
              ErrorResponse.builder()
                  .responseCode(status)
                  .withType(e.getClass().getSimpleName())
                  .withMessage(e.toString())
                  .build());
    }
    byte[] bytes = answer.getBytes(UTF_8);
    exchange.getResponseHeaders().add("Connection", "close");
    exchange.sendResponseHeaders(status, bytes.length);
    exchange.getResponseBody().write(bytes);
    exchange.close();
  }

  private String answer(HttpExchange exchange) throws IOException {
    String[] path = exchange.getRequestURI().getPath().split("/", -1);
    if (path[2].equals("config")) {
      return "{\"defaults\": {}, \"overrides\": {}}";
    }
    if (path.length == 5) {
      JsonNode request = JsonUtil.mapper().readTree(exchange.getRequestBody());
      return LoadTableResponseParser.toJson(
          CatalogHandlers.createTable(
              catalog(),
              Namespace.of(path[3]),
              CreateTableRequest.builder()
                  .withName(request.get("name").asText())
                  .withSchema(SchemaParser.fromJson(request.get("schema")))
                  .setProperties(JsonUtil.getStringMap("properties", request))
                  .build()));
    }
    TableIdentifier name = TableIdentifier.of(path[3], path[5]);
    if (exchange.getRequestMethod().equals("GET")) {
      boolean isRefs = "snapshots=refs".equals(exchange.getRequestURI().getQuery());
      LoadTableResponse table =
          CatalogHandlers.loadTable(catalog(), name, isRefs ? SnapshotMode.REFS : SnapshotMode.ALL);
      return LoadTableResponseParser.toJson(
          LoadTableResponse.builder()
              .withTableMetadata(table.tableMetadata())
              .addAllConfig(tableConfig.get())
              .build());
    }
    beforeCommit.getAndSet(() -> {}).run();
    String request = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
    LoadTableResponse table =
        CatalogHandlers.updateTable(catalog(), name, UpdateTableRequestParser.fromJson(request));
    if (losesAnswer.getAndSet(false)) {
      throw new IllegalStateException("Gateway timeout");
    }
    return LoadTableResponseParser.toJson(table);
  }

  @Override
  public void close() {
    server.stop(0);
    open.close();
  }
}
