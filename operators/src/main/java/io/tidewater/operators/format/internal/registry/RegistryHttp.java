package io.tidewater.operators.format.internal.registry;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.registry.HttpCall.Answer;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends requests to a registry, with its credentials, for one thread. */
public final class RegistryHttp {
  public static final Duration TIMEOUT = Duration.ofSeconds(5);

  /** After a failure, requests fail at once for this long: every partition will be asking. */
  public static final Duration PAUSE = Duration.ofSeconds(1);

  private static final Logger LOG = LoggerFactory.getLogger(RegistryHttp.class);
  private static final int MAX_DENIED_PATHS = 1000;

  private final Supplier<? extends RegistrySettings> settings;
  private final String base;
  private final Duration timeout;
  private final LongSupplier nanos;
  private final Set<String> denied = Collections.newSetFromMap(new LruMap<>(MAX_DENIED_PATHS));

  private RegistrySettings access;
  private @Nullable UnavailableException failure;
  private long failedAt;

  public RegistryHttp(RegistrySettings access, Duration timeout, LongSupplier nanos) {
    this(() -> access, timeout, nanos);
  }

  /** Asks for the settings again when the registry refuses them: a file may have a new token. */
  public RegistryHttp(
      Supplier<? extends RegistrySettings> settings, Duration timeout, LongSupplier nanos) {
    this(settings, baseOf(settings.get()), timeout, nanos);
  }

  private RegistryHttp(
      Supplier<? extends RegistrySettings> settings,
      String base,
      Duration timeout,
      LongSupplier nanos) {
    this.settings = settings;
    this.access = settings.get();
    this.base = base;
    this.timeout = timeout;
    this.nanos = nanos;
  }

  String base() {
    return base;
  }

  /** The same client, for another path on the same server. */
  RegistryHttp at(String otherBase) {
    return new RegistryHttp(settings, otherBase, timeout, nanos);
  }

  /** The URL without a final slash. A faulty one is not quoted, since it may hold a password. */
  public static String baseOf(RegistrySettings access) {
    String url = access.url().replaceAll("/+$", "");
    if (!isPlainHttp(url)) {
      throw new IllegalArgumentException(
          "The schema registry's url must be like https://host:8081/path, with no credentials or"
              + " query in it");
    }
    String issuer = access.bearer().tokenUrl();
    if (!issuer.isEmpty() && !isPlainHttp(issuer)) {
      throw new IllegalArgumentException(
          "The schema registry's token-url must be like https://host/path, with no credentials or query in it");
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
    try {
      String token = token();
      Answer answer = send(path, token);
      if (answer.status() != 401) {
        return answer;
      }
      if (usesOAuth()) {
        OAuthTokens.of(access.bearer()).forget(token);
      }
      RegistrySettings refused = access;
      access = settings.get();
      return usesOAuth() || !access.equals(refused) ? send(path, token()) : answer;
    } catch (IOException | GeneralSecurityException | RuntimeException e) {
      throw outage("gives no answer: " + e, e);
    }
  }

  private Answer send(String path, String token)
      throws IOException, GeneralSecurityException, UnavailableException {
    Map<String, String> headers = new HashMap<>();
    headers.put("Accept", "application/vnd.schemaregistry.v1+json, application/json");
    if (!token.isEmpty()) {
      headers.put("Authorization", "Bearer " + token);
    } else if (!access.username().isEmpty()) {
      headers.put("Authorization", HttpCall.basic(access.username(), access.password()));
    }
    headers.put("target-sr-cluster", access.bearer().logicalCluster());
    headers.put("Confluent-Identity-Pool-Id", access.bearer().identityPool());
    headers.values().removeIf(String::isEmpty);
    return HttpCall.send(base + path, headers, null, access, timeout);
  }

  /** Empty if the registry takes none. */
  private String token() throws UnavailableException {
    return usesOAuth()
        ? OAuthTokens.of(access.bearer()).token(access, timeout, nanos)
        : access.bearer().token().strip();
  }

  private boolean usesOAuth() {
    return !access.bearer().tokenUrl().isEmpty();
  }

  private String hint(int status) {
    if (status == 401 || status == 403) {
      if (usesOAuth()) {
        return "; check that it trusts the issuer, and that the client may read schemas and subjects";
      }
      return access.bearer().token().isEmpty()
          ? "; check its username and password, and that they may read schemas and subjects"
          : "; check that its token has not expired, and may read schemas and subjects";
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
