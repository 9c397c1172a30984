package io.tidewater.benchmarks.events;

import static org.apache.iceberg.types.Types.NestedField.optional;

import java.math.BigDecimal;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

/** The rows that a table must hold, worked out by a plain loop over the events. */
public record Oracle(Schema columns, Rows rows) {
  private static final Schema HOURLY =
      new Schema(
          optional(1, "window_start", Types.TimestampType.withZone()),
              optional(2, "city", Types.StringType.get()),
          optional(3, "orders", Types.LongType.get()),
              optional(4, "revenue", Types.DecimalType.of(38, 2)));

  public static Oracle everyEvent(Events events) {
    Rows rows = new Rows();
    IntStream.range(0, events.count()).forEach(event -> rows.add(events.row(event)));
    return new Oracle(events.columns(), rows);
  }

  public static Oracle newestOfEachKey(Events events) {
    int[] newest = new int[events.keys()];
    Arrays.fill(newest, -1);
    for (int event = 0; event < events.count(); event++) {
      int key = events.keyOf(event);
      if (newest[key] < 0 || events.versionOf(event) > events.versionOf(newest[key])) {
        newest[key] = event;
      }
    }
    Rows rows = new Rows();
    Arrays.stream(newest)
        .filter(event -> event >= 0 && !events.isDelete(event))
        .forEach(event -> rows.add(events.row(event)));
    return new Oracle(events.columns(), rows);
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
