package io.tidewater.benchmarks.events;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The same orders, but each revision has only its own fields, as three services would send them.
 */
public record PartialOrders(Orders orders) implements DerivedEvents {
  private static final Set<String> IN_ALL = Set.of("order_id", "revision", "updated_at");
  private static final List<Set<String>> BY_REVISION =
      List.of(
          Set.of("customer_id", "status", "city", "created_at"),
          Set.of("sku", "quantity", "amount"),
          Set.of("status"));

  @Override
  public String topic() {
    return orders.topic() + "-partial";
  }

  /** A field that the event lacks is null. */
  @Override
  public List<Object> row(int event) {
    Set<String> own = BY_REVISION.get((int) (versionOf(event) - 1) % Orders.REVISIONS);
    List<Object> row = new ArrayList<>(orders.row(event));
    for (int i = 0; i < row.size(); i++) {
      String name = columns().columns().get(i).name();
      if (!IN_ALL.contains(name) && !own.contains(name)) {
        row.set(i, null);
      }
    }
    return row;
  }

  /** Each key's events, applied in the order of their versions. */
  public Oracle folded() {
    Rows rows = new Rows();
    for (int key = 0; key < keys(); key++) {
      int order = key;
      Object[] merged = new Object[columns().columns().size()];
      IntStream.range(0, count() / keys())
          .mapToObj(round -> orders.eventOf(order, round))
          .sorted(Comparator.comparingLong(this::versionOf))
          .map(this::row)
          .forEachOrdered(
              row -> Arrays.setAll(merged, i -> row.get(i) == null ? merged[i] : row.get(i)));
      rows.add(Arrays.asList(merged));
    }
    return new Oracle(columns(), rows);
  }
}
