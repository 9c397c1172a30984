package io.tidewater.cli.demo;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BinaryOperator;

/**
 * A shop's order events, the same on every run.
 *
 * @param events in the order in which they arrive
 */
record OrderStream(List<Order> events) {
  private static final long SEED = 7;
  private static final int ORDERS = 6_000;
  private static final int MAX_DELAY_SECONDS = 600;
  private static final Instant OPENING = Instant.parse("2025-03-03T09:00:00Z");
  private static final List<String> STATUSES = List.of("placed", "paid", "packed", "shipped");

  static final List<Message> BAD_RECORDS =
      List.of(
          new Message(
              "o-bad",
              "{\"order_id\":\"o-bad\",\"revision\":1,\"amount\":\"twelve\",\"updated_at\":\"%s\"}"
                  .formatted(OPENING)));

  /** A Kafka record. Its key keeps an order in one partition, so its arrival order is certain. */
  record Message(String key, String value) {}

  private record Arrival(Instant at, Order event) {}

  static OrderStream generate() {
    Random random = new Random(SEED);
    List<Arrival> arrivals = new ArrayList<>();
    for (int number = 1; number <= ORDERS; number++) {
      for (Order event : lifeOf(number, random)) {
        Instant delayed = event.updatedAt().plusSeconds(random.nextInt(MAX_DELAY_SECONDS));
        Instant at = happens(10, random) ? delayed : event.updatedAt();
        arrivals.add(new Arrival(at, event));
        if (happens(3, random)) {
          arrivals.add(new Arrival(at.plusSeconds(random.nextInt(MAX_DELAY_SECONDS)), event));
        }
      }
    }
    arrivals.sort(Comparator.comparing(Arrival::at));
    return new OrderStream(arrivals.stream().map(Arrival::event).toList());
  }

  /** The events, with the bad records among them. */
  List<Message> messages() {
    List<Message> messages = new ArrayList<>();
    events.forEach(event -> messages.add(new Message(event.id(), event.json())));
    messages.addAll(events.size() / 4, BAD_RECORDS);
    return messages;
  }

  /** The right table: the highest revision of each order, unless that deletes it. */
  Map<String, Order> newestWins() {
    return rows(BinaryOperator.maxBy(Comparator.comparingLong(Order::revision)));
  }

  /** The table of a sink that applies each event as it comes. */
  Map<String, Order> lastArrivalWins() {
    return rows((earlier, later) -> later);
  }

  private Map<String, Order> rows(BinaryOperator<Order> winner) {
    Map<String, Order> rows = new HashMap<>();
    events.forEach(event -> rows.merge(event.id(), event, winner));
    rows.values().removeIf(Order::isDelete);
    return rows;
  }

  private static List<Order> lifeOf(int number, Random random) {
    List<String> statuses = new ArrayList<>(STATUSES.subList(0, 2 + random.nextInt(3)));
    if (happens(8, random)) {
      statuses.set(statuses.size() - 1, Order.CANCELLED);
    }
    BigDecimal amount = BigDecimal.valueOf(500 + random.nextInt(20_000), 2);
    Instant time = OPENING.plusSeconds(number);
    List<Order> versions = new ArrayList<>();
    for (String status : statuses) {
      versions.add(new Order("o-" + number, versions.size() + 1L, status, amount, time));
      time = time.plusSeconds(1L + random.nextInt(120));
    }
    return versions;
  }

  private static boolean happens(int percent, Random random) {
    return random.nextInt(100) < percent;
  }
}
