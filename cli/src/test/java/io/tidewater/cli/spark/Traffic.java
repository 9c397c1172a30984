package io.tidewater.cli.spark;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.tidewater.cli.testing.TestPipeline;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.IntStream;

/**
 * The records of a stream, and the oracle of its table. Hot keys change all the time, out of order.
 * Cold keys have a day of their own and change only when asked, so that Spark's work can land.
 */
final class Traffic implements AutoCloseable {
  static final int COLD_KEYS = 40;

  private static final int HOT_KEYS = 60;
  private static final Instant COLD_DAY = Instant.parse("2020-01-01T12:00:00Z");
  private static final Instant HOT_DAY = COLD_DAY.plus(Duration.ofDays(1));

  private final Map<String, Order> newest = new TreeMap<>();
  private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
  private final TestPipeline pipeline;
  private final Random random;
  private final Future<?> churn;
  private long sent;
  private boolean isPaused;

  Traffic(TestPipeline pipeline, long seed) {
    this.pipeline = pipeline;
    random = new Random(seed);
    churn = clock.scheduleWithFixedDelay(this::changeHotKey, 0, 50, MILLISECONDS);
  }

  static String cold(int number) {
    return "cold-%02d".formatted(number);
  }

  /** Sends a revision of the cold keys from one number up to another, which is left out. */
  void sendCold(int from, int to, long revision) {
    send(
        IntStream.range(from, to)
            .mapToObj(n -> new Order(cold(n), revision, COLD_DAY, "sent " + revision, false))
            .toList());
  }

  synchronized void noteDeleted(String id) {
    newest.remove(id);
  }

  synchronized void noteUpdated(String id, long revision, String note) {
    newest.put(id, new Order(id, revision, COLD_DAY, note, false));
  }

  synchronized void pause(boolean pause) {
    isPaused = pause;
  }

  synchronized long sent() {
    return sent;
  }

  /** What the table must hold, by id. */
  synchronized List<Order> expected() {
    return newest.values().stream().filter(order -> !order.isDeleted()).toList();
  }

  @Override
  public void close() throws ExecutionException, InterruptedException {
    pause(true);
    try {
      if (churn.isDone()) {
        churn.get();
      }
    } finally {
      clock.shutdown();
    }
  }

  private synchronized void changeHotKey() {
    if (!isPaused) {
      // Shuffled within a stretch of 64, and never the same twice.
      long revision = sent ^ 0b101101;
      String id = "hot-" + random.nextInt(HOT_KEYS);
      send(List.of(new Order(id, revision, HOT_DAY, "sent " + revision, random.nextInt(6) == 0)));
    }
  }

  private synchronized void send(List<Order> orders) {
    pipeline.send(0, orders.stream().map(Order::json).toArray(String[]::new));
    sent += orders.size();
    for (Order order : orders) {
      newest.merge(order.id(), order, (old, next) -> next.revision() > old.revision() ? next : old);
    }
  }
}
