package io.tidewater.cli.rollup;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What a late event does to each kind of window. The watermark is the highest event time. */
@Tag("slow")
class LateEventsTest {
  private static final String DAY = "2021-03-02T";

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;

  @Test
  void aWindowTakesEventsForItsAllowedLatenessAndThenOnlyFromRepair() throws IOException {
    try (TestPipeline pipeline = counting("window: {tumbling: 1h}, allowed-lateness: 30m")) {
      run(pipeline, "Oslo 10:00", "Oslo 10:20", "Oslo 11:00", "Oslo 11:10");
      assertThat(rows(pipeline)).containsExactly("Oslo 10:00 11:00 2");

      run(pipeline, "Oslo 10:30", "Oslo 11:30");
      assertThat(rows(pipeline)).containsExactly("Oslo 10:00 11:00 3");
      assertThat(pipeline.count("held")).isZero();

      List<JsonNode> closed = pipeline.rows();
      run(pipeline, "Oslo 10:40");
      assertThat(pipeline.rows()).isEqualTo(closed);
      assertThat(Rollups.backlog(pipeline)).isOne();

      sendTheHeldEventAgain(pipeline);
      Rollups.catchUp(pipeline, "repair");
      assertThat(pipeline.status().at("/repair/read").asInt()).isEqualTo(2);
      assertThat(rows(pipeline)).containsExactly("Oslo 10:00 11:00 4");
      assertThat(Rollups.backlog(pipeline)).isZero();
    }
  }

  @Test
  void anEventOfOneClosedAndTwoOpenWindowsCountsOnceInEachAndInARebuiltTable() {
    try (TestPipeline pipeline = counting("window: {sliding: 30m, every: 10m}")) {
      run(pipeline, "Oslo 10:05", "Oslo 10:12");
      run(pipeline, "Oslo 10:06", "Rome 11:00");
      assertThat(rows(pipeline)).contains("Oslo 09:40 10:10 1");

      Rollups.catchUp(pipeline, "repair");
      List<String> expected =
          List.of(
              "Oslo 09:40 10:10 2",
              "Oslo 09:50 10:20 3",
              "Oslo 10:00 10:30 3",
              "Oslo 10:10 10:40 1");
      assertThat(rows(pipeline)).isEqualTo(expected);

      assertThat(pipeline.catalog().dropTable(TestPipeline.TABLE)).isTrue();
      pipeline.catchUp("--from-table");
      assertThat(rows(pipeline)).isEqualTo(expected);
      assertThat(pipeline.count("read")).isEqualTo(4);
    }
  }

  @Test
  void anEventOfAnOpenSessionHoldsUpNoOtherAndOutlastsTheRepairJob() {
    try (TestPipeline pipeline = counting("window: {session: 10m}")) {
      run(pipeline, "Oslo 10:00", "Rome 10:50", "Rome 10:55");
      run(pipeline, "Rome 10:45", "Oslo 10:05");

      Rollups.catchUp(pipeline, "repair");
      assertThat(rows(pipeline)).containsExactly("Oslo 10:00 10:15 2");
      assertThat(Rollups.backlog(pipeline)).isOne();

      run(pipeline, "Paris 11:30");
      Rollups.catchUp(pipeline, "repair");
      assertThat(rows(pipeline)).containsExactly("Oslo 10:00 10:15 2", "Rome 10:45 11:05 3");
      assertThat(Rollups.backlog(pipeline)).isZero();
    }
  }

  @Test
  void aReplayedDeadLetterJoinsItsClosedWindowOnce() {
    try (TestPipeline pipeline = counting("window: {tumbling: 1h}")) {
      pipeline.with("unknown-fields", "reject");
      pipeline.send(
          0, Json.text(Map.of("city", "Oslo", "at", DAY + "10:20:00Z", "coupon", "spring")), "{");
      run(pipeline, "Oslo 10:10", "Oslo 11:10");
      assertThat(rows(pipeline)).containsExactly("Oslo 10:00 11:00 1");

      pipeline.with("unknown-fields", "ignore");
      for (int pass = 0; pass < 2; pass++) {
        Rollups.catchUp(pipeline, "replay");
        assertThat(rows(pipeline)).containsExactly("Oslo 10:00 11:00 2");
        assertThat(pipeline.status().at("/replay/backlog").asInt()).isOne();
        assertThat(Rollups.backlog(pipeline)).isZero();
      }
    }
  }

  private TestPipeline counting(String options) {
    return Rollups.ofSales(
        new TestPipeline(BROKER, directory, 1), options + ", aggregates: {sales: count()}");
  }

  /** Sends sales such as {@code Oslo 10:05}, and catches up. */
  private static void run(TestPipeline pipeline, String... sales) {
    pipeline.send(
        0,
        Arrays.stream(sales)
            .map(sale -> sale.split(" ", -1))
            .map(sale -> Json.text(Map.of("city", sale[0], "at", DAY + sale[1] + ":00Z")))
            .toArray(String[]::new));
    pipeline.catchUp();
  }

  private static List<String> rows(TestPipeline pipeline) {
    return Rows.of(pipeline, "city", "window_start", "window_end", "sales").stream()
        .map(row -> row.replace(DAY, "").replace(":00Z", ""))
        .toList();
  }

  private static void sendTheHeldEventAgain(TestPipeline pipeline) throws IOException {
    pipeline.send(
        BROKER.read(pipeline.name() + ".repair").stream()
            .map(
                held ->
                    new ProducerRecord<>(
                        held.topic(), held.partition(), held.key(), held.value(), held.headers()))
            .toList());
  }
}
