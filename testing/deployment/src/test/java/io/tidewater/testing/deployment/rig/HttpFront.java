package io.tidewater.testing.deployment.rig;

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
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;

/** Stands before an HTTP server, and lets a rule decide what becomes of each request. */
public final class HttpFront implements AutoCloseable {
  private static final String OF_ONE_HOP =
      "(?i)host|connection|content-length|expect|transfer-encoding";

  private final Server server = new Server();
  private final int port = Ports.free();
  private final HttpClient behind;

  /** Called on many threads. */
  public interface Rule {
    void handle(Exchange exchange) throws IOException, InterruptedException;
  }

  public HttpFront(URI target, Rule rule) throws Exception {
    // As a proxy, the server gets the host that the request was signed for.
    behind =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(ProxySelector.of(new InetSocketAddress(target.getHost(), target.getPort())))
            .build();
    HttpConfiguration http = new HttpConfiguration();
    http.setHeaderCacheCaseSensitive(true);
    ServerConnector connector = new ServerConnector(server, 1, 1, new HttpConnectionFactory(http));
    connector.setHost("127.0.0.1");
    connector.setPort(port);
    connector.setIdleTimeout(Shell.PATIENCE.toMillis());
    server.addConnector(connector);
    ServletContextHandler context = new ServletContextHandler();
    context.addServlet(
        new HttpServlet() {
          @Override
          protected void service(HttpServletRequest request, HttpServletResponse response)
              throws IOException {
            try {
              rule.handle(new Exchange(request, response));
            } catch (InterruptedException e) {
              Thread.currentThread().interrupt();
              throw new InterruptedIOException();
            }
          }
        },
        "/*");
    server.setHandler(context);
    server.start();
  }

  public String endpoint() {
    return "http://127.0.0.1:" + port;
  }

  @Override
  public void close() throws Exception {
    server.stop();
  }

  /** A request that has been read whole, so that it can be passed on after its sender has gone. */
  public final class Exchange {
    private final HttpServletRequest request;
    private final HttpServletResponse response;
    private final byte[] body;

    private Exchange(HttpServletRequest request, HttpServletResponse response) throws IOException {
      this.request = request;
      this.response = response;
      this.body = request.getInputStream().readAllBytes();
    }

    public HttpServletRequest request() {
      return request;
    }

    /** Passes the request on, and does not yet answer its sender. */
    public HttpResponse<byte[]> forward() throws IOException, InterruptedException {
      String query = request.getQueryString() == null ? "" : "?" + request.getQueryString();
      HttpRequest.Builder copy =
          HttpRequest.newBuilder(URI.create(endpoint() + request.getRequestURI() + query))
              .method(request.getMethod(), BodyPublishers.ofByteArray(body));
      for (String name : Collections.list(request.getHeaderNames())) {
        if (!name.matches(OF_ONE_HOP)) {
          copy.header(name, request.getHeader(name));
        }
      }
      return behind.send(copy.build(), BodyHandlers.ofByteArray());
    }

    /** Answers as the server did, with a body of the same length. */
    public void answer(HttpResponse<byte[]> answer, byte[] content) throws IOException {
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
      response.getOutputStream().write(content);
    }

    public void refuse(int status, String text) throws IOException {
      response.setStatus(status);
      response.getWriter().write(text);
    }

    public void hangUp() {
      ServletContextRequest.getServletContextRequest(request)
          .getConnectionMetaData()
          .getConnection()
          .getEndPoint()
          .close();
    }
  }
}
