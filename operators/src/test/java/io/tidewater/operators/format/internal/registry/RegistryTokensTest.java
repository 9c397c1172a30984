package io.tidewater.operators.format.internal.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.tidewater.operators.avro.BearerAccess;
import io.tidewater.operators.avro.RegistryAccess;
import io.tidewater.operators.decode.UnavailableException;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RegistryTokensTest {
  // Tokens are shared in a process, and a port may come up again.
  private final String client = UUID.randomUUID().toString();
  private final FakeRegistry registry = new FakeRegistry();
  private final List<String> grants = new CopyOnWriteArrayList<>();
  private HttpServer issuer;
  private volatile FakeRegistry.Reply refusal;
  private volatile boolean wantsForm;
  private final AtomicInteger issued = new AtomicInteger();
  private long now;

  @BeforeEach
  void startIssuer() throws IOException {
    issuer = HttpServer.create(FakeRegistry.LOOPBACK, 0);
    issuer.createContext("/token", this::issue);
    issuer.start();
  }

  @AfterEach
  void stop() {
    issuer.stop(0);
    registry.close();
  }

  @Test
  void aGivenTokenIsSentWithTheHeadersOfConfluentCloud() throws Exception {
    registry.authorization = "Bearer abc";

    connect(new BearerAccess("abc\n", "", "", "", "", "lsrc-1", "pool-2")).probe(null);

    assertThat(registry.headers.getFirst("target-sr-cluster")).isEqualTo("lsrc-1");
    assertThat(registry.headers.getFirst("Confluent-Identity-Pool-Id")).isEqualTo("pool-2");
  }

  @Test
  void aRefusedTokenIsReadAgainFromWhereItCame() throws Exception {
    var token = new AtomicReference<>("old");
    var reader =
        new Registry(
            new RegistryHttp(
                () -> RegistryAccess.at(registry.url()).with(BearerAccess.ofToken(token.get())),
                RegistryHttp.TIMEOUT,
                () -> now));
    token.set("new");
    registry.authorization = "Bearer new";

    reader.probe(null);

    assertThat(registry.requests).hasSize(2);
  }

  @Test
  void readersShareATokenAndRenewItBeforeItExpires() throws Exception {
    registry.authorization = "Bearer s3cr3t-1";
    connect(oauth()).probe(null);
    now += TimeUnit.SECONDS.toNanos(79);
    connect(oauth()).probe(null);
    assertThat(grants)
        .containsExactly(
            HttpCall.basic(client, "s3cr3t%26%3A") + " grant_type=client_credentials&scope=a+b");

    now += TimeUnit.SECONDS.toNanos(2);
    registry.authorization = "Bearer s3cr3t-2";
    connect(oauth()).probe(null);
    assertThat(registry.requests).as("none was refused").hasSize(3);
  }

  @Test
  void aRevokedTokenIsReplacedOnce() throws Exception {
    Registry reader = connect(oauth());
    reader.probe(null);
    registry.authorization = "Bearer s3cr3t-2";
    reader.probe(null);

    registry.authorization = "Bearer none";
    assertWaits(reader, "HTTP 401; check that it trusts the issuer");
    assertThat(issued).hasValue(3);
  }

  @Test
  void aTokenServesUntilItExpiresWhileTheIssuerIsDown() throws Exception {
    Registry reader = connect(oauth());
    reader.probe(null);
    refusal = new FakeRegistry.Reply(503, "down");

    now += TimeUnit.SECONDS.toNanos(90);
    reader.probe(null);
    now += TimeUnit.SECONDS.toNanos(10);
    assertWaits(reader, "gave no token, but HTTP 503");

    refusal = null;
    now += RegistryHttp.PAUSE.toNanos();
    reader.probe(null);
  }

  @Test
  void anIssuerMayWantTheCredentialsInTheForm() throws Exception {
    wantsForm = true;
    registry.authorization = "Bearer s3cr3t-1";

    connect(oauth()).probe(null);

    assertThat(grants)
        .last()
        .asString()
        .startsWith("null ")
        .endsWith("&client_secret=s3cr3t%26%3A");
  }

  @Test
  void noMessageShowsASecret() {
    refusal =
        new FakeRegistry.Reply(
            401, "{\"error\":\"invalid_client\",\"error_description\":\"s3cr3t\"}");
    assertWaits(connect(oauth()), "HTTP 401 and invalid_client; check client-id");
    for (String answer : List.of("{\"error\":\"s3cr3t\"}", "s3cr3t")) {
      now += RegistryHttp.PAUSE.toNanos();
      refusal = new FakeRegistry.Reply(200, answer);
      assertWaits(connect(oauth()), "gave no token");
    }
    assertWaits(connect(BearerAccess.ofToken("s3cr3t\nx")), "a character that HTTP forbids");
    registry.authorization = "Bearer other";
    assertWaits(connect(BearerAccess.ofToken("s3cr3t")), "token has not expired");
    assertThat(oauth() + " " + RegistryAccess.at(registry.url()).with(oauth()))
        .doesNotContain("s3cr3t");
  }

  @Test
  void nothingIsSentWhereARedirectPoints() {
    try (var other = new FakeRegistry()) {
      registry.location = other.url();
      registry.failure = new FakeRegistry.Reply(302, "moved");
      assertWaits(connect(BearerAccess.ofToken("s3cr3t")), "redirects are not followed");
      assertWaits(
          connect(BearerAccess.ofClient(registry.url() + "token", client, "s3cr3t", "")),
          "give the final token-url");

      assertThat(other.requests).isEmpty();
    }
  }

  private static void assertWaits(Registry reader, String reason) {
    Throwable fault = catchThrowable(() -> reader.probe(null));
    assertThat(fault).isInstanceOf(UnavailableException.class).hasMessageContaining(reason);
    for (; fault != null; fault = fault.getCause()) {
      assertThat(fault.toString()).doesNotContain("s3cr3t");
    }
  }

  private BearerAccess oauth() {
    return BearerAccess.ofClient(
        "http://127.0.0.1:" + issuer.getAddress().getPort() + "/token", client, "s3cr3t&:", "a b");
  }

  private Registry connect(BearerAccess bearer) {
    return new Registry(
        new RegistryHttp(
            RegistryAccess.at(registry.url()).with(bearer), RegistryHttp.TIMEOUT, () -> now));
  }

  private void issue(HttpExchange exchange) throws IOException {
    String form = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
    grants.add(exchange.getRequestHeaders().getFirst("Authorization") + " " + form);
    FakeRegistry.Reply reply = refusal;
    if (wantsForm && !form.contains("client_secret")) {
      reply = new FakeRegistry.Reply(400, "{}");
    } else if (reply == null) {
      reply =
          new FakeRegistry.Reply(
              200,
              "{\"access_token\":\"s3cr3t-" + issued.incrementAndGet() + "\",\"expires_in\":100}");
    }
    byte[] body = reply.body().getBytes(UTF_8);
    try (exchange) {
      exchange.sendResponseHeaders(reply.status(), body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
