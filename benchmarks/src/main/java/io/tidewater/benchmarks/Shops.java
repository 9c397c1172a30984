package io.tidewater.benchmarks;

import io.tidewater.benchmarks.events.Events;
import io.tidewater.benchmarks.events.Oracle;
import io.tidewater.benchmarks.events.Orders;
import io.tidewater.benchmarks.events.Orders.Disorder;
import io.tidewater.benchmarks.events.ShopOrders;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * The events of many tables, each of which holds the orders of one shop.
 *
 * @param first a few orders that make the tables exist
 * @param load the orders that are sent after that
 */
record Shops(ShopOrders first, ShopOrders load) {
  /** One table in this many is busy. */
  static final int BUSY_EVERY = 10;

  private static final int ROWS_OF_QUIET_TABLE = 10;

  /** A topic for each table. The quiet ones have the first orders, and the busy ones the load. */
  static Shops withOwnTopics(String topic, int tables, Orders load) {
    List<String> quiet = names(tables, number -> number % BUSY_EVERY != 0);
    Orders few = new Orders(ROWS_OF_QUIET_TABLE * quiet.size(), 30, Disorder.OVERTAKEN);
    return new Shops(
        new ShopOrders(few, quiet, topic, 1, false),
        new ShopOrders(
            load,
            names(tables, number -> number % BUSY_EVERY == 0),
            topic,
            Events.PARTITIONS,
            false));
  }

  /**
   * One topic for all tables. The first orders are older than any of the load, which replaces them.
   */
  static Shops inOneTopic(String topic, int tables, Orders load) {
    List<String> all = names(tables, number -> true);
    Orders firstRevisions = new Orders(Events.PARTITIONS * tables, 1, 30, Disorder.NONE);
    return new Shops(
        new ShopOrders(firstRevisions, all, topic, Events.PARTITIONS, true),
        new ShopOrders(load, all, topic, Events.PARTITIONS, true));
  }

  /** Creates all topics, and sends the first orders. */
  void begin(Bench bench) throws ExecutionException, InterruptedException {
    bench.feed(load).close();
    try (TopicFeed feed = bench.feed(first)) {
      IntStream.range(0, first.count()).forEach(feed::send);
    }
  }

  /** By shop, the rows after all orders. */
  Map<String, Oracle> oracles() {
    Map<String, Oracle> oracles = Oracle.newestByShop(first);
    oracles.putAll(Oracle.newestByShop(load));
    return oracles;
  }

  private static List<String> names(int tables, IntPredicate chosen) {
    return IntStream.range(0, tables).filter(chosen).mapToObj(number -> "shop_" + number).toList();
  }
}
