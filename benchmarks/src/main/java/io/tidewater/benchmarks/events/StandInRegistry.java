package io.tidewater.benchmarks.events;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;

/** A schema registry on loopback that has one schema, as the only version of every subject. */
public final class StandInRegistry implements AutoCloseable {
  private final HttpServer server;

  public StandInRegistry(OrderEncoding encoding) throws IOException {
    byte[] entry =
        new ObjectMapper()
            .writeValueAsBytes(
                Map.of(
                    "id",
                    1,
                    "version",
                    1,
                    "schemaType",
                    encoding.name(),
                    "schema",
                    encoding.schema()));
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.sendResponseHeaders(200, entry.length);
            exchange.getResponseBody().write(entry);
          }
        });
    server.start();
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
