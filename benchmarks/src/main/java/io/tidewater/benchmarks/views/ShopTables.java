package io.tidewater.benchmarks.views;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import io.tidewater.benchmarks.events.Oracle;
import io.tidewater.benchmarks.events.Rows;
import io.tidewater.benchmarks.rig.Lake;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.types.Types;

/** Orders that change, a tenth as many customers, and the oracles of queries over them. */
final class ShopTables implements AutoCloseable {
  private static final int ORDERS_OF_CUSTOMER = 10;
  private static final int CITIES = 1000;
  private static final int MAX_CENTS = 100_000;

  /** Stands for the amount of an order that does not exist. */
  private static final int ABSENT = 0;

  private static final Types.LongType LONG = Types.LongType.get();
  private static final Types.StringType TEXT = Types.StringType.get();

  final InputTable orders;
  final InputTable customers;
  private final SplittableRandom random = new SplittableRandom(1);
  private final int customerCount;
  private final int[] customerOf;
  private final int[] cents;

  ShopTables(Lake lake, Path folder, int orderCount) {
    orders =
        new InputTable(
            lake,
            folder,
            "bench.orders",
            required(1, "order_id", LONG),
            optional(2, "customer_id", LONG),
            optional(3, "cents", LONG),
            optional(4, InputTable.REVISION, LONG));
    customers =
        new InputTable(
            lake,
            folder,
            "bench.customers",
            required(1, "customer_id", LONG),
            optional(2, "city", TEXT),
            optional(3, InputTable.REVISION, LONG));
    customerCount = orderCount / ORDERS_OF_CUSTOMER;
    customerOf = random.ints(orderCount, 0, customerCount).toArray();
    cents = new int[orderCount];
  }

  Snapshot commitCustomers() throws IOException {
    for (int customer = 0; customer < customerCount; customer++) {
      customers.put((long) customer, StringData.fromString(cityOf(customer)), 1L);
    }
    return customers.commit();
  }

  /** Gives an order a new amount. It keeps its customer. */
  void putOrder(int order, long revision) {
    cents[order] = 1 + (cents[order] + random.nextInt(MAX_CENTS - 1)) % MAX_CENTS;
    orders.put((long) order, (long) customerOf[order], (long) cents[order], revision);
  }

  void deleteOrder(int order, long revision) {
    cents[order] = ABSENT;
    orders.delete((long) order, (long) customerOf[order], 0L, revision);
  }

  Oracle ordersWithCity() {
    Rows rows = new Rows();
    for (int order = 0; order < cents.length; order++) {
      if (cents[order] != ABSENT) {
        rows.add(List.of((long) order, (long) cents[order], cityOf(customerOf[order])));
      }
    }
    return new Oracle(
        new Schema(
            optional(1, "order_id", LONG), optional(2, "cents", LONG), optional(3, "city", TEXT)),
        rows);
  }

  Oracle totalsByCustomer() {
    return totalsBy(optional(1, "customer_id", LONG), customer -> (long) customer);
  }

  Oracle totalsByCity() {
    return totalsBy(optional(1, "city", TEXT), ShopTables::cityOf);
  }

  @Override
  public void close() {
    try (customers) {
      orders.close();
    }
  }

  private Oracle totalsBy(Types.NestedField group, IntFunction<Object> ofCustomer) {
    Map<Object, LongSummaryStatistics> totals = new HashMap<>();
    for (int order = 0; order < cents.length; order++) {
      if (cents[order] != ABSENT) {
        totals
            .computeIfAbsent(
                ofCustomer.apply(customerOf[order]), unused -> new LongSummaryStatistics())
            .accept(cents[order]);
      }
    }
    Rows rows = new Rows();
    totals.forEach((name, total) -> rows.add(List.of(name, total.getCount(), total.getSum())));
    return new Oracle(
        new Schema(group, optional(2, "orders", LONG), optional(3, "cents", LONG)), rows);
  }

  private static String cityOf(int customer) {
    return "city-" + customer % CITIES;
  }
}
