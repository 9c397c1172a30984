package io.tidewater.operators.format.internal.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Answers on loopback as a schema registry does, under the path {@code /registry}. */
public final class FakeRegistry implements AutoCloseable {
  public static final InetSocketAddress LOOPBACK =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  public record Reply(int status, String body) {}

  /** The paths asked for, as they were sent. */
  public final List<String> requests = new CopyOnWriteArrayList<>();

  /** If set, the answer to everything. */
  public volatile Reply failure;

  /** If set, the header that every request needs. */
  public volatile String authorization;

  /** Runs once a request's answer is chosen. */
  public volatile Runnable afterRequest = () -> {};

  /** The headers of the last request. */
  public volatile Headers headers;

  /** Where a reply of 302 points, if not to this server. */
  public volatile String location;

  private final Map<String, Reply> replies = new ConcurrentHashMap<>();
  private final HttpServer server;
  private int lastId;

  public FakeRegistry() {
    this(plainServer());
  }

  FakeRegistry(HttpServer server) {
    this.server = server;
    server.createContext("/registry", this::answer);
    server.start();
  }

  public String url() {
    String scheme = server instanceof HttpsServer ? "https" : "http";
    return scheme + "://127.0.0.1:" + server.getAddress().getPort() + "/registry/";
  }

  /** Registers a schema under no subject, and gives its id. */
  public int add(String schema) {
    return add(Map.of("schema", schema));
  }

  public int add(Map<String, ?> entry) {
    serve("/schemas/ids/" + ++lastId, entry);
    return lastId;
  }

  /** Registers a schema as the subject's latest version. */
  public int add(String subject, String schema) {
    int id = add(schema);
    serve("/schemas/ids/" + id + "/versions", List.of(Map.of("subject", subject, "version", id)));
    serve("/subjects/" + subject + "/versions/latest", Map.of("id", id, "schema", schema));
    return id;
  }

  public void serve(String path, Object json) {
    reply(path, new Reply(200, new ObjectMapper().valueToTree(json).toString()));
  }

  public void reply(String path, Reply reply) {
    replies.put(path, reply);
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void answer(HttpExchange exchange) throws IOException {
    String path = exchange.getRequestURI().getRawPath().substring("/registry".length());
    requests.add(path);
    headers = exchange.getRequestHeaders();
    int code = path.startsWith("/schemas") ? 40403 : 40401;
    Reply reply = replies.getOrDefault(path, new Reply(404, "{\"error_code\":" + code + "}"));
    reply = replies.getOrDefault(path + "?" + exchange.getRequestURI().getRawQuery(), reply);
    if (failure != null) {
      reply = failure;
    } else if (authorization != null
        && !authorization.equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
      exchange.getResponseHeaders().set("WWW-Authenticate", "Basic realm=\"registry\"");
      reply = new Reply(401, "{\"error_code\":401}");
    }
    afterRequest.run();
    if (reply.status() == 302) {
      exchange
          .getResponseHeaders()
          .set("Location", location == null ? url() + "elsewhere" : location);
    }
    byte[] body = reply.body().getBytes(UTF_8);
    try (exchange) {
      exchange.sendResponseHeaders(reply.status(), body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private static HttpServer plainServer() {
    try {
      return HttpServer.create(LOOPBACK, 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
