package io.tidewater.testing.deployment.rig;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Sends revisions of orders, out of turn and to any partition, some twice, with deletes and a few
 * bad records, and works out what the table must hold. {@code -Dseed} gives the same records again,
 * but for their times, which follow the clock.
 */
public final class Orders implements AutoCloseable {
  public static final String DELETED = "cancelled";

  private static final List<String> STATUSES = List.of("new", "paid", "sent", "done", DELETED);
  private static final List<String> CITIES = List.of("oslo", "rome", "lima", "pune");
  private static final int WAITING = 40;

  /** One revision of an order. */
  public record Order(
      String id, long revision, String status, BigDecimal amount, String city, Instant updatedAt) {
    /** From a line of {@code scan}. A row from before the table had a city keeps it in _extra. */
    public static Order of(JsonNode row) {
      JsonNode withCity = row.hasNonNull("city") ? row : Json.read(row.get("_extra").asText());
      return new Order(
          row.get("order_id").asText(),
          row.get("revision").asLong(),
          row.get("status").asText(),
          new BigDecimal(row.get("amount").asText()),
          withCity.get("city").asText(),
          Instant.parse(row.get("updated_at").asText()));
    }

    public String json() {
      return """
          {"order_id":"%s","revision":%s,"status":"%s","amount":%s,"city":"%s","updated_at":"%s"}\
          """
          .formatted(id, revision, status, amount, city, updatedAt);
    }
  }

  private final Producer<String, String> producer;
  private final String topic;
  private final int partitions;
  private final Random random;
  private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
  private final List<Order> waiting = new ArrayList<>();
  private final Map<String, Long> revisions = new HashMap<>();
  private final Map<String, Order> newest = new TreeMap<>();
  private final Map<String, Long> deletes = new ConcurrentHashMap<>();
  private @Nullable ScheduledFuture<?> flow;
  private volatile @Nullable Exception failure;
  private long sent;
  private long bad;

  /** Sends nothing yet. The topic must exist. */
  public Orders(Broker broker, String topic, int partitions) {
    long seed = Long.getLong("seed", System.nanoTime());
    System.out.println("Orders for " + topic + ": -Dseed=" + seed);
    this.random = new Random(seed);
    this.producer = broker.producer();
    this.topic = topic;
    this.partitions = partitions;
  }

  /** Keeps 50 records a second flowing, until {@link #pause}. */
  public void flow() {
    flow(50);
  }

  public synchronized void flow(int perSecond) {
    if (flow == null) {
      flow =
          clock.scheduleWithFixedDelay(() -> tick(perSecond / 10), 0, 100, TimeUnit.MILLISECONDS);
    }
  }

  /** Stops the flow. All that was sent is in Kafka when this returns. */
  public synchronized void pause() {
    if (flow != null) {
      flow.cancel(false);
      flow = null;
    }
    send(0);
  }

  /** Sends this many records now, and waits until Kafka has them. */
  public synchronized void send(int count) {
    for (int i = 0; i < count; i++) {
      sendOne();
    }
    producer.flush();
    if (failure != null) {
      throw new IllegalStateException("A record was not sent.", failure);
    }
  }

  /** The number of records sent, of all kinds. */
  public synchronized long sent() {
    return sent;
  }

  /** How many of them are dead letters, because their amount is no number. */
  public synchronized long bad() {
    return bad;
  }

  /** The highest revision sent that deletes this order; 0 for none. */
  public long lastDeleteOf(String id) {
    return deletes.getOrDefault(id, 0L);
  }

  /** The highest revision sent of each order, unless that is a delete. */
  public synchronized List<Order> expected() {
    return newest.values().stream().filter(order -> !order.status().equals(DELETED)).toList();
  }

  @Override
  public synchronized void close() {
    flow = null;
    clock.shutdown();
    producer.close();
  }

  private synchronized void tick(int count) {
    try {
      if (flow != null) {
        send(count);
      }
    } catch (RuntimeException e) {
      failure = e;
    }
  }

  private void sendOne() {
    while (waiting.size() < WAITING) {
      waiting.add(nextRevision());
    }
    int index = random.nextInt(waiting.size());
    // One in twenty stays, and is sent again.
    Order order = random.nextInt(20) == 0 ? waiting.get(index) : waiting.remove(index);
    String value = order.json();
    // A delete needs no amount, so a bad one would not stop it.
    if (random.nextInt(200) == 0 && !order.status().equals(DELETED)) {
      value = value.replace(":" + order.amount() + ",", ":\"n/a\",");
      bad++;
    } else {
      if (order.status().equals(DELETED)) {
        deletes.merge(order.id(), order.revision(), Math::max);
      }
      newest.merge(order.id(), order, (a, b) -> a.revision() > b.revision() ? a : b);
    }
    var unused =
        producer.send(
            new ProducerRecord<>(topic, random.nextInt(partitions), order.id(), value),
            (metadata, exception) -> failure = exception != null ? exception : failure);
    sent++;
  }

  // Most revisions are of recent orders and the rest of any, so a lost record stays lost in the
  // table, and old files get deletes.
  private Order nextRevision() {
    long newestId = sent / 3;
    long back = random.nextInt(10) == 0 ? random.nextLong(newestId + 1) : random.nextInt(20);
    String id = "o-" + Math.abs(newestId - back);
    return new Order(
        id,
        revisions.merge(id, 1L, Long::sum),
        STATUSES.get(random.nextInt(STATUSES.size())),
        BigDecimal.valueOf(random.nextInt(100_000), 2),
        CITIES.get(random.nextInt(CITIES.size())),
        Instant.now().truncatedTo(ChronoUnit.MILLIS).minusMillis(random.nextInt(2_000)));
  }
}
