package io.tidewater.testing.deployment.stores;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.testing.deployment.rig.Ports;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Collections;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;

/**
 * Stands before an object store, and refuses keys that have expired. In listings it gives the files
 * named {@code old-*} a great age.
 */
final class StoreFront implements AutoCloseable {
  private static final Pattern KEY =
      Pattern.compile("Credential=" + ExpiringKeys.PREFIX + "(\\d+)/");
  private static final String OF_ONE_HOP =
      "(?i)host|connection|content-length|expect|transfer-encoding";

  private final Server server = new Server();
  private final int port = Ports.free();
  private final AtomicInteger refusals = new AtomicInteger();
  private final ExpiringKeys keys;
  private final HttpClient store;

  StoreFront(URI behind, ExpiringKeys keys) throws Exception {
    this.keys = keys;
    // As a proxy, the store gets the host that the request was signed for.
    store =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(ProxySelector.of(new InetSocketAddress(behind.getHost(), behind.getPort())))
            .build();
    HttpConfiguration http = new HttpConfiguration();
    http.setHeaderCacheCaseSensitive(true);
    ServerConnector connector = new ServerConnector(server, 1, 1, new HttpConnectionFactory(http));
    connector.setHost("127.0.0.1");
    connector.setPort(port);
    server.addConnector(connector);
    ServletContextHandler context = new ServletContextHandler();
    context.addServlet(
        new HttpServlet() {
          @Override
          protected void service(HttpServletRequest request, HttpServletResponse response)
              throws IOException {
            handle(request, response);
          }
        },
        "/*");
    server.setHandler(context);
    server.start();
  }

  String endpoint() {
    return "http://127.0.0.1:" + port;
  }

  int refusals() {
    return refusals.get();
  }

  @Override
  public void close() throws Exception {
    server.stop();
  }

  private void handle(HttpServletRequest request, HttpServletResponse response) throws IOException {
    Matcher key = KEY.matcher(String.valueOf(request.getHeader("Authorization")));
    if (!key.find() || keys.hasExpired(Integer.parseInt(key.group(1)))) {
      refusals.incrementAndGet();
      response.setStatus(400);
      response
          .getWriter()
          .write("<Error><Code>ExpiredToken</Code><Message>Expired</Message></Error>");
      return;
    }
    HttpResponse<byte[]> answer = forward(request);
    byte[] body = answer.body();
    if (String.valueOf(request.getQueryString()).contains("list-type=")) {
      body =
          new String(body, UTF_8)
              .replaceAll("(/old-[^<]*</Key>.*?<LastModified>)\\d{4}", "$1" + "2001")
              .getBytes(UTF_8);
    }
    response.setStatus(answer.statusCode());
    answer
        .headers()
        .map()
        .forEach(
            (name, values) -> {
              if (!name.matches(OF_ONE_HOP) || name.equalsIgnoreCase("content-length")) {
                response.setHeader(name, values.get(0));
              }
            });
    response.getOutputStream().write(body);
  }

  private HttpResponse<byte[]> forward(HttpServletRequest request) throws IOException {
    String query = request.getQueryString() == null ? "" : "?" + request.getQueryString();
    HttpRequest.Builder copy =
        HttpRequest.newBuilder(URI.create(endpoint() + request.getRequestURI() + query))
            .method(
                request.getMethod(),
                BodyPublishers.ofByteArray(request.getInputStream().readAllBytes()));
    for (String name : Collections.list(request.getHeaderNames())) {
      if (!name.matches(OF_ONE_HOP)) {
        copy.header(name, request.getHeader(name));
      }
    }
    try {
      return store.send(copy.build(), BodyHandlers.ofByteArray());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }
}
