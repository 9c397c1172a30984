package io.tidewater.benchmarks;

import io.tidewater.benchmarks.events.Locations;
import io.tidewater.benchmarks.events.Oracle;
import io.tidewater.benchmarks.events.OrderChanges;
import io.tidewater.benchmarks.events.OrderEncoding;
import io.tidewater.benchmarks.events.Orders;
import io.tidewater.benchmarks.events.Orders.Disorder;
import io.tidewater.benchmarks.events.PartialOrders;
import java.util.List;

/** The workloads, in the order in which they run. */
final class Workloads {
  private static final String DEDUPLICATED = "Stock ROW_NUMBER, then upsert";

  private Workloads() {}

  /** With a million keys they have their documented size. */
  static List<Workload> all(int keys) {
    Orders orders = new Orders(keys, 30, Disorder.OVERTAKEN);
    PartialOrders partial = new PartialOrders(orders);
    return List.of(
        new Workload(
            "upsert",
            orders,
            Oracle::newestOfEachKey,
            List.of(
                new Ours("upsert"),
                Stock.byArrival("orders", "order_id"),
                Stock.right(DEDUPLICATED, "newest-orders", "order_id"),
                new Paimon("paimon-orders")),
            Sequels::scansAfterMaintain),
        new Workload(
            "hot-keys",
            new Locations(Math.max(1, keys / 100), 3 * keys),
            Oracle::newestOfEachKey,
            List.of(
                new Ours("hot-keys"),
                Stock.byArrival("locations", "driver_id"),
                Stock.right(DEDUPLICATED, "newest-locations", "driver_id"),
                new Paimon("paimon-locations")),
            Workload.Sequel.NONE),
        new Workload(
            "partial",
            partial,
            events -> partial.folded(),
            List.of(new Ours("partial"), new Paimon("paimon-partial")),
            Sequels::fileReads),
        new Workload(
            "debezium",
            new OrderChanges(new Orders(keys / 2, 30, Disorder.NONE)),
            Oracle::newestOfEachKey,
            // Iceberg's sink needs the partition's column in the key.
            List.of(
                new Ours("debezium"),
                new Stock(
                    "Stock upsert",
                    "order-changes",
                    List.of("order_id", "created_at"),
                    "created_at",
                    false)),
            Workload.Sequel.NONE),
        new Workload(
            "append",
            orders,
            Oracle::everyEvent,
            List.of(new Ours("append"), Stock.right("Stock append", "orders")),
            Workload.Sequel.NONE),
        new Workload(
            "rollup",
            new Orders(keys, 30, Disorder.DELAYED),
            Oracle::hourlyByCity,
            List.of(
                new Ours("rollup"),
                new Ours.WithoutEventsTable("rollup"),
                Stock.right("Stock window, with an events table", "rollup-and-events"),
                Stock.right("Stock window", "rollup")),
            Workload.Sequel.NONE),
        new Workload(
            "expressions",
            orders,
            Oracle::newestOfEachKey,
            List.of(new Ours("upsert"), new Ours.WithExpressions()),
            Workload.Sequel.NONE),
        new Workload(
            "encodings",
            orders,
            Oracle::newestOfEachKey,
            List.of(
                new Ours("upsert"),
                new Ours.Encoded(OrderEncoding.AVRO),
                new Ours.Encoded(OrderEncoding.PROTOBUF)),
            Workload.Sequel.NONE),
        new Workload(
            "history",
            // Its sequel adds events, so it has a topic of its own.
            new Orders(keys, 1, Disorder.OVERTAKEN),
            events -> Oracle.intervalsOfStatus(events, events.count()),
            List.of(new Ours("history")),
            Sequels::smallCommitsOfAHistory),
        new Workload(
            "backfill",
            orders,
            Oracle::newestOfEachKey,
            List.of(new Ours.FromAFile("upsert")),
            Workload.Sequel.NONE),
        new Workload(
            "30-partitions",
            orders,
            Oracle::newestOfEachKey,
            List.of(new Ours("partitions")),
            Workload.Sequel.NONE),
        new Workload(
            "300-partitions",
            new Orders(keys, 300, Disorder.OVERTAKEN),
            Oracle::newestOfEachKey,
            List.of(new Ours("partitions")),
            Workload.Sequel.NONE),
        new Workload(
            "many-events",
            new Orders(keys, 30, 30, Disorder.OVERTAKEN),
            Oracle::newestOfEachKey,
            List.of(new Ours("upsert")),
            Workload.Sequel.NONE),
        new Workload(
            "many-keys",
            new Orders(10 * keys, 30, Disorder.OVERTAKEN),
            Oracle::newestOfEachKey,
            List.of(new Ours("upsert")),
            Sequels::restart));
  }
}
