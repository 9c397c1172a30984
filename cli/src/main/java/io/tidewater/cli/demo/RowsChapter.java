package io.tidewater.cli.demo;

import java.io.IOException;
import java.math.BigDecimal;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/** Compares the table, as Iceberg's own reader sees it, with the stream's right answer. */
record RowsChapter(OrderStream stream) implements Chapter {
  private static final int DIFFERENCES_SHOWN = 5;

  @Override
  public String title() {
    return "Check the table, row by row";
  }

  @Override
  public void tell(DemoContext stage, Narrator narrator) throws Exception {
    List<Order> rows = read(stage.table());
    Map<String, Order> found = new HashMap<>();
    rows.forEach(row -> found.put(row.id(), row));
    Map<String, Order> expected = stream.newestWins();
    List<String> wrong = differences(expected, found);
    narrator.say(
        "The table has %,d rows. Plain Java, keeping each order's highest revision, gets %,d.",
        rows.size(), expected.size());
    narrator.say("Rows that differ in any of the order's fields: %,d.", wrong.size());
    wrong.stream()
        .limit(DIFFERENCES_SHOWN)
        .forEach(id -> narrator.say("Expected %s, found %s.", expected.get(id), found.get(id)));
    narrator.check(wrong.isEmpty(), "the table to agree with the computation");
    narrator.check(rows.size() == found.size(), "one row for each order");

    List<String> naive = differences(expected, stream.lastArrivalWins());
    narrator.say(
        "A sink that keeps the last arrival would have %,d wrong, %,d of them deleted orders.",
        naive.size(), naive.stream().filter(id -> !expected.containsKey(id)).count());
  }

  private static List<String> differences(Map<String, Order> left, Map<String, Order> right) {
    Set<String> ids = new TreeSet<>(left.keySet());
    ids.addAll(right.keySet());
    return ids.stream().filter(id -> !Objects.equals(left.get(id), right.get(id))).toList();
  }

  private static List<Order> read(Table table) throws IOException {
    List<Order> orders = new ArrayList<>();
    try (CloseableIterable<Record> rows = IcebergGenerics.read(table).build()) {
      for (Record row : rows) {
        orders.add(
            new Order(
                (String) row.getField("order_id"),
                (Long) row.getField("revision"),
                (String) row.getField("status"),
                (BigDecimal) row.getField("amount"),
                ((OffsetDateTime) row.getField("updated_at")).toInstant()));
      }
    }
    return orders;
  }
}
