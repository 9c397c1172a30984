package io.tidewater.benchmarks.events;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The workloads are what the documentation says, and the check of their results can fail. */
class EventsTest {
  private static final int KEYS = 20_000;
  private final Orders orders = new Orders(KEYS, 30, Orders.Disorder.OVERTAKEN);

  @Test
  void eachOrderHasThreeRevisionsWhoseTimesRise() {
    Map<Object, TreeMap<Object, OffsetDateTime>> times = new HashMap<>();
    IntStream.range(0, orders.count())
        .mapToObj(orders::row)
        .forEach(
            row ->
                times
                    .computeIfAbsent(row.get(0), key -> new TreeMap<>())
                    .put(row.get(1), (OffsetDateTime) row.get(9)));

    assertThat(times).hasSize(KEYS);
    assertThat(times.values())
        .allSatisfy(
            byRevision ->
                assertThat(List.copyOf(byRevision.values()))
                    .hasSize(3)
                    .doesNotHaveDuplicates()
                    .isSorted());
  }

  @Test
  void oneEventInTwentyComesAfterANewerOne() {
    for (Events events :
        List.of(
            orders,
            new Orders(2000, 30, 30, Orders.Disorder.OVERTAKEN),
            new Locations(200, 60_000))) {
      long[] newest = new long[events.keys()];
      int overtaken = 0;
      for (int event = 0; event < events.count(); event++) {
        int key = events.keyOf(event);
        overtaken += events.versionOf(event) < newest[key] ? 1 : 0;
        newest[key] = Math.max(newest[key], events.versionOf(event));
      }
      assertThat((double) overtaken / events.count()).as(events.topic()).isBetween(0.045, 0.055);
    }
  }

  @Test
  void partialEventsLackFieldsThatTheirFoldHas() {
    PartialOrders partial = new PartialOrders(new Orders(1, 30, Orders.Disorder.NONE));
    List<Object> merged = new ArrayList<>(partial.orders().row(2));
    merged.set(6, partial.orders().row(1).get(6));
    merged.set(7, partial.orders().row(1).get(7));

    assertThat(partial.json(2, partial.row(2))).contains("status").doesNotContain("amount", "null");
    assertThat(partial.folded().rows().differenceFrom(rows(merged))).isZero();
  }

  @Test
  void anOrderHasAbout250Bytes() {
    assertThat(
            IntStream.range(0, orders.count())
                .map(event -> orders.json(event, orders.row(event)).length())
                .average()
                .orElseThrow())
        .isBetween(240.0, 270.0);
  }

  @Test
  void aRowThatIsMissingDoubledOrStaleCounts() {
    Rows expected = rows(List.of("a", 2L), List.of("b", 1L));

    assertThat(rows(List.of("b", 1L), List.of("a", 2L)).differenceFrom(expected)).isZero();
    assertThat(rows(List.of("b", 1L)).differenceFrom(expected)).isOne();
    assertThat(rows(List.of("b", 1L), List.of("a", 2L), List.of("a", 2L)).differenceFrom(expected))
        .isOne();
    assertThat(rows(List.of("b", 1L), List.of("a", 1L)).differenceFrom(expected)).isOne();
    assertThat(rows(List.of("b", 2L), List.of("a", 1L)).differenceFrom(expected)).isEqualTo(2);
  }

  private static Rows rows(List<?>... values) {
    Rows rows = new Rows();
    Arrays.stream(values).forEach(rows::add);
    return rows;
  }
}
