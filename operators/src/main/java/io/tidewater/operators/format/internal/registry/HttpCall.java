package io.tidewater.operators.format.internal.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.tidewater.operators.decode.UnavailableException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import javax.net.ssl.HttpsURLConnection;
import org.jspecify.annotations.Nullable;

/**
 * Makes one request. Java 17's HttpClient cannot be closed, and would leave a thread behind; a
 * connection for each request leaves nothing. No redirect is followed, so credentials go only to
 * the address that they were given for.
 */
final class HttpCall {
  private static final int MAX_ANSWER_BYTES = 16 << 20;
  private static final ObjectMapper JSON = new ObjectMapper();

  /** A status and a text. The body is a missing node unless that is JSON. */
  record Answer(int status, String text, JsonNode body) {
    /** The registry's own code for what it did not find, or 0. */
    int notFoundCode() {
      return status == 404 ? body.path("error_code").asInt() : 0;
    }

    // The text may be a token.
    @Override
    public String toString() {
      return "HTTP " + status;
    }
  }

  private HttpCall() {}

  /** Posts the form, or gets the URL if there is none. The settings give the stores for TLS. */
  static Answer send(
      String url,
      Map<String, String> headers,
      @Nullable String form,
      RegistrySettings tls,
      Duration timeout)
      throws IOException, GeneralSecurityException, UnavailableException {
    var connection = (HttpURLConnection) URI.create(url).toURL().openConnection();
    try {
      if (connection instanceof HttpsURLConnection secure) {
        // Requests are rare, and reading the stores each time picks up renewed certificates.
        secure.setSSLSocketFactory(RegistryTls.sockets(tls));
      }
      connection.setConnectTimeout((int) timeout.toMillis());
      connection.setReadTimeout((int) timeout.toMillis());
      connection.setInstanceFollowRedirects(false);
      connection.setUseCaches(false);
      connection.setRequestProperty("Connection", "close");
      for (Map.Entry<String, String> header : headers.entrySet()) {
        // The JDK's own complaint would quote the value.
        if (!header.getValue().chars().allMatch(each -> each >= ' ' && each <= '~')) {
          throw new IOException(
              "the header " + header.getKey() + " would have a character that HTTP forbids");
        }
        connection.setRequestProperty(header.getKey(), header.getValue());
      }
      if (form != null) {
        connection.setDoOutput(true);
        connection.setRequestProperty("Content-Type", "application/x-www-form-urlencoded");
        try (OutputStream out = connection.getOutputStream()) {
          out.write(form.getBytes(UTF_8));
        }
      }
      int status = connection.getResponseCode();
      try (InputStream body =
          status < 400 ? connection.getInputStream() : connection.getErrorStream()) {
        byte[] bytes = body == null ? new byte[0] : read(body, timeout);
        return new Answer(status, new String(bytes, UTF_8), parse(bytes));
      }
    } finally {
      connection.disconnect();
    }
  }

  static String basic(String user, String password) {
    return "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
  }

  private static byte[] read(InputStream body, Duration timeout) throws IOException {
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
}
