package io.tidewater.benchmarks.events;

import static org.apache.iceberg.types.Types.NestedField.optional;

import java.math.BigDecimal;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/** The rows that a table must hold, worked out by a plain loop over the events. */
public record Oracle(Schema columns, Rows rows) {
  private static final Schema HOURLY =
      new Schema(
          optional(1, "window_start", Types.TimestampType.withZone()),
              optional(2, "city", Types.StringType.get()),
          optional(3, "orders", Types.LongType.get()),
              optional(4, "revenue", Types.DecimalType.of(38, 2)));

  private static final Schema INTERVALS =
      new Schema(
          optional(1, "order_id", Types.StringType.get()),
          optional(2, "status", Types.StringType.get()),
          optional(3, "valid_from", Types.TimestampType.withZone()),
          optional(4, "valid_to", Types.TimestampType.withZone()));

  private static final Schema COMPUTED =
      new Schema(
          optional(11, "total", Types.DecimalType.of(14, 2)),
          optional(12, "area", Types.StringType.get()));

  public static Oracle everyEvent(Events events) {
    Rows rows = new Rows();
    IntStream.range(0, events.count()).forEach(event -> rows.add(events.row(event)));
    return new Oracle(events.columns(), rows);
  }

  public static Oracle newestOfEachKey(Events events) {
    Rows rows = new Rows();
    newestEvents(events).forEach(event -> rows.add(events.row(event)));
    return new Oracle(events.columns(), rows);
  }

  /** The same, for the table of each shop. */
  public static Map<String, Oracle> newestByShop(ShopOrders orders) {
    Map<String, Oracle> byShop = new LinkedHashMap<>();
    rowsByShop(
        orders,
        (shop, row) ->
            byShop
                .computeIfAbsent(shop, unused -> new Oracle(orders.columns(), new Rows()))
                .rows
                .add(row));
    return byShop;
  }

  /** Gives the newest row of each key, with its shop. */
  public static void rowsByShop(ShopOrders orders, BiConsumer<String, List<Object>> rows) {
    newestEvents(orders)
        .forEach(
            event ->
                rows.accept(
                    orders.shops().get(orders.shopOf(orders.keyOf(event))), orders.row(event)));
  }

  /** The newest orders, as {@code expressions.yaml} filters and extends them. */
  public static Oracle filteredAndComputed(Events orders) {
    List<String> names = orders.columns().columns().stream().map(Types.NestedField::name).toList();
    Rows rows = new Rows();
    newestEvents(orders)
        .mapToObj(orders::row)
        .forEach(
            order -> {
              BigDecimal amount = (BigDecimal) order.get(names.indexOf("amount"));
              if (amount.compareTo(BigDecimal.TEN) >= 0
                  && !order.get(names.indexOf("status")).equals("cancelled")) {
                List<Object> row = new ArrayList<>(order);
                row.add(
                    amount.multiply(
                        BigDecimal.valueOf((Integer) order.get(names.indexOf("quantity")))));
                row.add(((String) order.get(names.indexOf("city"))).toUpperCase(Locale.ROOT));
                rows.add(row);
              }
            });
    return new Oracle(TypeUtil.join(orders.columns(), COMPUTED), rows);
  }

  private static IntStream newestEvents(Events events) {
    int[] newest = new int[events.keys()];
    Arrays.fill(newest, -1);
    for (int event = 0; event < events.count(); event++) {
      int key = events.keyOf(event);
      if (newest[key] < 0 || events.versionOf(event) > events.versionOf(newest[key])) {
        newest[key] = event;
      }
    }
    return Arrays.stream(newest).filter(event -> event >= 0 && !events.isDelete(event));
  }

  /** The history of the first so many events. */
  public static Oracle intervalsOfStatus(Events orders, int count) {
    List<String> names = orders.columns().columns().stream().map(Types.NestedField::name).toList();
    Map<Object, TreeMap<OffsetDateTime, Object>> statuses = new HashMap<>();
    for (int event = 0; event < count; event++) {
      List<Object> row = orders.row(event);
      statuses
          .computeIfAbsent(row.get(0), key -> new TreeMap<>())
          .put(
              (OffsetDateTime) row.get(names.indexOf("updated_at")),
              row.get(names.indexOf("status")));
    }
    Rows rows = new Rows();
    statuses.forEach(
        (key, byTime) -> {
          Map.Entry<OffsetDateTime, Object> open = byTime.firstEntry();
          for (Map.Entry<OffsetDateTime, Object> change : byTime.entrySet()) {
            if (!change.getValue().equals(open.getValue())) {
              rows.add(List.of(key, open.getValue(), open.getKey(), change.getKey()));
              open = change;
            }
          }
          rows.add(Arrays.asList(key, open.getValue(), open.getKey(), null));
        });
    return new Oracle(INTERVALS, rows);
  }

  public static Oracle hourlyByCity(Events orders) {
    record Group(OffsetDateTime hour, Object city) {}
    record Total(long orders, BigDecimal revenue) {}
    List<String> names = orders.columns().columns().stream().map(Types.NestedField::name).toList();
    Map<Group, Total> totals = new HashMap<>();
    for (int event = 0; event < orders.count(); event++) {
      List<Object> row = orders.row(event);
      totals.merge(
          new Group(
              ((OffsetDateTime) row.get(names.indexOf("updated_at"))).truncatedTo(ChronoUnit.HOURS),
              row.get(names.indexOf("city"))),
          new Total(1, (BigDecimal) row.get(names.indexOf("amount"))),
          (one, other) -> new Total(one.orders + other.orders, one.revenue.add(other.revenue)));
    }
    Rows rows = new Rows();
    totals.forEach(
        (group, total) -> rows.add(List.of(group.hour, group.city, total.orders, total.revenue)));
    return new Oracle(HOURLY, rows);
  }
}
