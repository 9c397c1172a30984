package io.tidewater.operators.format.internal.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.registry.HttpCall.Answer;
import java.io.IOException;
import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The access token of one OAuth client, which it gets with its credentials. All of a process's
 * readers share it, since issuers limit how often they are asked.
 */
final class OAuthTokens {
  private static final Logger LOG = LoggerFactory.getLogger(OAuthTokens.class);
  private static final int MAX_CLIENTS = 100;

  /** For an issuer that does not say. */
  private static final Duration USUAL_LIFE = Duration.ofMinutes(5);

  private static final Duration MAX_LIFE = Duration.ofDays(1);

  /** Nothing else of an answer is quoted, since it may repeat the request. */
  private static final Set<String> ERRORS =
      Set.of(
          "invalid_request",
          "invalid_client",
          "invalid_grant",
          "unauthorized_client",
          "unsupported_grant_type",
          "invalid_scope");

  private static final Map<List<String>, OAuthTokens> CLIENTS = new LruMap<>(MAX_CLIENTS);

  private @Nullable String token;
  private long askedAt;
  private long lifeNanos;
  private @Nullable UnavailableException failure;
  private long failedAt;

  private OAuthTokens() {}

  static OAuthTokens of(BearerSettings client) {
    synchronized (CLIENTS) {
      return CLIENTS.computeIfAbsent(
          List.of(client.tokenUrl(), client.clientId(), client.clientSecret(), client.scope()),
          unused -> new OAuthTokens());
    }
  }

  /** Asks for a new one in the last fifth of the old one's life, which serves if that fails. */
  synchronized String token(RegistrySettings access, Duration timeout, LongSupplier nanos)
      throws UnavailableException {
    long now = nanos.getAsLong();
    if (token != null && now - askedAt < lifeNanos / 5 * 4) {
      return token;
    }
    if (failure == null || now - failedAt >= RegistryHttp.PAUSE.toNanos()) {
      try {
        JsonNode grant = ask(access, timeout);
        long seconds = grant.path("expires_in").asLong(USUAL_LIFE.toSeconds());
        lifeNanos = TimeUnit.SECONDS.toNanos(Math.min(seconds, MAX_LIFE.toSeconds()));
        askedAt = now;
        failure = null;
        token = grant.path("access_token").asText();
        return token;
      } catch (UnavailableException e) {
        failure = e;
        failedAt = nanos.getAsLong();
      }
    }
    if (token == null || nanos.getAsLong() - askedAt >= lifeNanos) {
      throw failure;
    }
    LOG.warn("Continuing with the token that is about to expire: {}", failure.getMessage());
    return token;
  }

  /** Drops a token that the registry has refused, unless another reader has replaced it. */
  synchronized void forget(String refused) {
    if (refused.equals(token)) {
      token = null;
    }
  }

  private static JsonNode ask(RegistrySettings access, Duration timeout)
      throws UnavailableException {
    BearerSettings client = access.bearer();
    String id = URLEncoder.encode(client.clientId(), UTF_8);
    String secret = URLEncoder.encode(client.clientSecret(), UTF_8);
    String form =
        "grant_type=client_credentials"
            + (client.scope().isEmpty()
                ? ""
                : "&scope=" + URLEncoder.encode(client.scope(), UTF_8));
    Answer answer;
    try {
      answer =
          HttpCall.send(
              client.tokenUrl(),
              Map.of("Accept", "application/json", "Authorization", HttpCall.basic(id, secret)),
              form,
              access,
              timeout);
      if (answer.status() == 400 || answer.status() == 401) {
        // Some issuers take a client's credentials only in the form.
        Answer second =
            HttpCall.send(
                client.tokenUrl(),
                Map.of("Accept", "application/json"),
                form + "&client_id=" + id + "&client_secret=" + secret,
                access,
                timeout);
        answer = second.status() == 200 ? second : answer;
      }
    } catch (IOException | GeneralSecurityException | RuntimeException e) {
      throw outage(client, "gives no answer: " + e, e);
    }
    JsonNode granted = answer.body().path("access_token");
    if (answer.status() != 200 || !granted.isTextual() || granted.asText().isEmpty()) {
      throw outage(client, "gave no token, but " + refusal(answer), null);
    }
    return answer.body();
  }

  private static String refusal(Answer answer) {
    int status = answer.status();
    String error = answer.body().path("error").asText();
    String remedy;
    if (status == 400 || status == 401 || status == 403) {
      remedy = "; check client-id, client-secret and scope";
    } else if (status / 100 == 3) {
      remedy = "; redirects are not followed, so give the final token-url";
    } else {
      remedy = status == 429 || status >= 500 ? "" : "; check token-url";
    }
    return "HTTP " + status + (ERRORS.contains(error) ? " and " + error : "") + remedy;
  }

  private static UnavailableException outage(
      BearerSettings client, String fault, @Nullable Exception cause) {
    return new UnavailableException(
        "the schema registry's token issuer at " + client.tokenUrl() + " " + fault, cause);
  }
}
