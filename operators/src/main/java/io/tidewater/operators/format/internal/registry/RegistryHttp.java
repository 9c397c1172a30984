package io.tidewater.operators.format.internal.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.tidewater.operators.decode.UnavailableException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.URISyntaxException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Base64;
import java.util.Collections;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import javax.net.ssl.HttpsURLConnection;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends requests to a registry, for one thread. Java 17's HttpClient cannot be closed, and would
 * leave a thread behind; a connection for each request leaves nothing.
 */
public final class RegistryHttp {
  public static final Duration TIMEOUT = Duration.ofSeconds(5);

  /** After a failure, requests fail at once for this long: every partition will be asking. */
  public static final Duration PAUSE = Duration.ofSeconds(1);

  private static final Logger LOG = LoggerFactory.getLogger(RegistryHttp.class);
  private static final int MAX_DENIED_PATHS = 1000;
  private static final int MAX_ANSWER_BYTES = 16 << 20;
  private static final ObjectMapper JSON = new ObjectMapper();

  /** A status and a body, which is a missing node unless it is JSON. */
  record Answer(int status, JsonNode body) {
    /** The registry's own code for what it did not find, or 0. */
    int notFoundCode() {
      return status == 404 ? body.path("error_code").asInt() : 0;
    }
  }

  private final RegistrySettings access;
  private final String base;
  private final Duration timeout;
  private final LongSupplier nanos;
  private final Set<String> denied = Collections.newSetFromMap(new LruMap<>(MAX_DENIED_PATHS));

  private @Nullable UnavailableException failure;
  private long failedAt;

  public RegistryHttp(RegistrySettings access, Duration timeout, LongSupplier nanos) {
    this.access = access;
    this.base = baseOf(access);
    this.timeout = timeout;
    this.nanos = nanos;
  }

  /** The URL without a final slash. A faulty one is not quoted, since it may hold a password. */
  public static String baseOf(RegistrySettings access) {
    String url = access.url().replaceAll("/+$", "");
    if (!isPlainHttp(url)) {
      throw new IllegalArgumentException(
          "The schema registry's url must be like https://host:8081/path, with no credentials or"
              + " query in it");
    }
    return url;
  }

  /** Any answer but an expected one is an outage: it says nothing about a record. */
  Answer get(String path, Predicate<Answer> expected) throws UnavailableException {
    if (failure != null && nanos.getAsLong() - failedAt < PAUSE.toNanos()) {
      throw failure;
    }
    try {
      Answer answer = send(path);
      if (!expected.test(answer)) {
        throw unexpected(path, answer);
      }
      return answer;
    } catch (UnavailableException e) {
      failure = e;
      failedAt = nanos.getAsLong();
      throw e;
    }
  }

  /**
   * The body of an answer that records can do without; a missing node if the registry has none, or
   * will not give it. A failure here does not hold up other requests.
   */
  JsonNode getOptional(String path) throws UnavailableException {
    Answer answer = send(path);
    int status = answer.status();
    if (status == 408 || status == 429 || (status >= 500 && status != 501)) {
      throw unexpected(path, answer);
    }
    if (status != 200 && status != 404 && denied.add(path)) {
      LOG.warn(
          "The schema registry answered GET {} with HTTP {}. Older records may get no defaults.",
          path,
          status);
    }
    return status == 200 ? answer.body() : MissingNode.getInstance();
  }

  /** Waits for a fraction of the timeout. */
  void pause() throws UnavailableException {
    try {
      Thread.sleep(timeout.dividedBy(5).toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw outage("was not waited for", e);
    }
  }

  private UnavailableException unexpected(String path, Answer answer) {
    return outage(
        "answered GET " + path + " with HTTP " + answer.status() + hint(answer.status()), null);
  }

  private Answer send(String path) throws UnavailableException {
    HttpURLConnection connection = null;
    try {
      connection = (HttpURLConnection) URI.create(base + path).toURL().openConnection();
      prepare(connection);
      int status = connection.getResponseCode();
      try (InputStream body =
          status < 400 ? connection.getInputStream() : connection.getErrorStream()) {
        return new Answer(status, body == null ? MissingNode.getInstance() : parse(read(body)));
      }
    } catch (IOException | GeneralSecurityException | RuntimeException e) {
      throw outage("gives no answer: " + e, e);
    } finally {
      if (connection != null) {
        connection.disconnect();
      }
    }
  }

  private void prepare(HttpURLConnection connection)
      throws UnavailableException, GeneralSecurityException {
    if (connection instanceof HttpsURLConnection secure) {
      // Requests are rare, and reading the stores each time picks up renewed certificates.
      secure.setSSLSocketFactory(RegistryTls.sockets(access));
    }
    connection.setConnectTimeout((int) timeout.toMillis());
    connection.setReadTimeout((int) timeout.toMillis());
    connection.setInstanceFollowRedirects(false);
    connection.setUseCaches(false);
    connection.setRequestProperty("Connection", "close");
    connection.setRequestProperty(
        "Accept", "application/vnd.schemaregistry.v1+json, application/json");
    if (!access.username().isEmpty()) {
      byte[] credentials = (access.username() + ":" + access.password()).getBytes(UTF_8);
      connection.setRequestProperty(
          "Authorization", "Basic " + Base64.getEncoder().encodeToString(credentials));
    }
  }

  private byte[] read(InputStream body) throws IOException {
    long start = System.nanoTime();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    byte[] buffer = new byte[8192];
    for (int count = body.read(buffer); count >= 0; count = body.read(buffer)) {
      bytes.write(buffer, 0, count);
      if (bytes.size() > MAX_ANSWER_BYTES) {
        throw new IOException("it sent more than " + (MAX_ANSWER_BYTES >> 20) + " MiB");
      }
      if (System.nanoTime() - start > timeout.toNanos()) {
        throw new SocketTimeoutException("it sends too slowly");
      }
    }
    return bytes.toByteArray();
  }

  private static JsonNode parse(byte[] body) {
    try {
      return JSON.readTree(body);
    } catch (IOException e) {
      return MissingNode.getInstance();
    }
  }

  private static String hint(int status) {
    if (status == 401 || status == 403) {
      return "; check its username and password, and that they may read schemas and subjects";
    }
    if (status / 100 == 3) {
      return "; redirects are not followed, so give the final url";
    }
    return status == 429 || status >= 500 ? "" : ", but not as a registry would; check its url";
  }

  private UnavailableException outage(String fault, @Nullable Exception cause) {
    return new UnavailableException("the schema registry at " + base + " " + fault, cause);
  }

  private static boolean isPlainHttp(String url) {
    try {
      URI uri = new URI(url);
      // Not getHost, which has none for the underscores in a container's name.
      String authority = uri.getRawAuthority();
      return ("http".equalsIgnoreCase(uri.getScheme()) || "https".equalsIgnoreCase(uri.getScheme()))
          && authority != null
          && !authority.contains("@")
          && !authority.contains(",")
          && uri.getRawQuery() == null
          && uri.getRawFragment() == null;
    } catch (URISyntaxException e) {
      return false;
    }
  }
}
