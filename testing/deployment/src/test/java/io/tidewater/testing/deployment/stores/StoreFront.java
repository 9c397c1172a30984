package io.tidewater.testing.deployment.stores;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.testing.deployment.rig.HttpFront;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpResponse;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Stands before an object store, and refuses keys that have expired. In listings it gives the files
 * named {@code old-*} a great age.
 */
final class StoreFront implements AutoCloseable {
  private static final Pattern KEY =
      Pattern.compile("Credential=" + ExpiringKeys.PREFIX + "(\\d+)/");

  private final AtomicInteger refusals = new AtomicInteger();
  private final ExpiringKeys keys;
  private final HttpFront front;

  StoreFront(URI behind, ExpiringKeys keys) throws Exception {
    this.keys = keys;
    this.front = new HttpFront(behind, this::handle);
  }

  String endpoint() {
    return front.endpoint();
  }

  int refusals() {
    return refusals.get();
  }

  @Override
  public void close() throws Exception {
    front.close();
  }

  private void handle(HttpFront.Exchange exchange) throws IOException, InterruptedException {
    Matcher key = KEY.matcher(String.valueOf(exchange.request().getHeader("Authorization")));
    if (!key.find() || keys.hasExpired(Integer.parseInt(key.group(1)))) {
      refusals.incrementAndGet();
      exchange.refuse(400, "<Error><Code>ExpiredToken</Code><Message>Expired</Message></Error>");
      return;
    }
    HttpResponse<byte[]> answer = exchange.forward();
    byte[] body = answer.body();
    if (String.valueOf(exchange.request().getQueryString()).contains("list-type=")) {
      body =
          new String(body, UTF_8)
              .replaceAll("(/old-[^<]*</Key>.*?<LastModified>)\\d{4}", "$1" + "2001")
              .getBytes(UTF_8);
    }
    exchange.answer(answer, body);
  }
}
