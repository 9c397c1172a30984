package io.tidewater.testing.deployment.storm;

import io.tidewater.testing.deployment.rig.HttpFront;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CountDownLatch;

/** Makes a catalog or a store misbehave for a while. */
final class Faults implements HttpFront.Rule {
  /** In place of a status. */
  private static final int HANG_UP = 0;

  private static final int[] FAILURES = {HANG_UP, 500, 502, 503, 504};

  enum Kind {
    FAIL,
    /** The request is carried out when the stall ends, whether or not its sender still lives. */
    STALL,
    /** A write is carried out, and its sender hears nothing, or hears of a failure. */
    SUCCEED_UNANSWERED
  }

  private record Spell(
      Kind kind, boolean sparesReads, double share, Random random, CountDownLatch over) {}

  private final Map<Kind, Integer> hits = new ConcurrentSkipListMap<>();
  private volatile Spell spell;

  /** Returns when it is over. One spell waits for another. */
  synchronized void cause(Kind kind, Duration length, Random random) throws InterruptedException {
    // A failure of only some requests gets a commit further before it breaks.
    Spell next =
        new Spell(
            kind,
            kind == Kind.SUCCEED_UNANSWERED || random.nextBoolean(),
            random.nextBoolean() ? 1 : 0.5,
            random,
            new CountDownLatch(1));
    spell = next;
    try {
      Thread.sleep(length.toMillis());
    } finally {
      spell = null;
      next.over.countDown();
    }
  }

  boolean isStalling() {
    Spell now = spell;
    return now != null && now.kind == Kind.STALL;
  }

  /** How many requests each kind has struck. */
  Map<Kind, Integer> hits() {
    return hits;
  }

  @Override
  public void handle(HttpFront.Exchange exchange) throws IOException, InterruptedException {
    Spell now = spell;
    boolean isStruck =
        now != null
            && !(now.sparesReads && exchange.request().getMethod().matches("GET|HEAD"))
            && now.random.nextDouble() < now.share;
    // Nothing depends on a client's report of its metrics.
    if (isStruck && !exchange.request().getRequestURI().endsWith("/metrics")) {
      if (now.kind != Kind.SUCCEED_UNANSWERED || exchange.forward().statusCode() / 100 == 2) {
        hits.merge(now.kind, 1, Integer::sum);
      }
      if (now.kind != Kind.STALL) {
        fail(exchange, FAILURES[now.random.nextInt(FAILURES.length)]);
        return;
      }
      now.over.await();
    }
    HttpResponse<byte[]> answer = exchange.forward();
    exchange.answer(answer, answer.body());
  }

  private static void fail(HttpFront.Exchange exchange, int status) throws IOException {
    if (status == HANG_UP) {
      exchange.hangUp();
    } else {
      exchange.refuse(status, "");
    }
  }
}
