package io.tidewater.cli.rollup;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class AggregatesTest {
  private static final String LARGEST = "9".repeat(36) + ".99";

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;

  @Test
  void sumsAreExactNullsArePassedOverAndAnOverflowIsNamed() {
    try (var pipeline = new TestPipeline(BROKER, directory, 1)) {
      Rollups.ofSales(
              pipeline,
              "window: {tumbling: 1h}, aggregates: {sales: count(), priced: count(amount),"
                  + " prices: count_distinct(amount), total: sum(amount), mean: avg(amount),"
                  + " least: min(amount), sold: sum(units)}")
          .with("columns", "{city: string, amount: 'decimal(38,2)', units: long, at: timestamptz}");
      pipeline.send(
          0,
          sale("exact", "0.10", Long.MAX_VALUE),
          sale("exact", "90071992547409931.20", Long.MAX_VALUE),
          sale("exact", "null", "null"),
          sale("nulls", "null", "null"),
          sale("over", LARGEST, 1),
          sale("over", LARGEST, 1),
          sale("over-and-back", LARGEST, 1),
          sale("over-and-back", LARGEST, 1),
          sale("over-and-back", "-" + LARGEST, 1));

      pipeline.catchUp("--drain");

      assertThat(Rows.of(pipeline, "city", "sales", "priced", "prices", "least", "sold"))
          .containsExactly(
              "exact 3 2 2 0.1 18446744073709551614",
              "nulls 1 0 0 null null",
              "over 2 2 1 " + LARGEST + " 2",
              "over-and-back 3 3 2 -" + LARGEST + " 3");
      assertThat(Rows.of(pipeline, "city", "total", "mean", "_overflow"))
          .containsExactly(
              "exact 90071992547409931.3 45035996273704965.65 null",
              "nulls null null null",
              "over null " + LARGEST + " total",
              "over-and-back " + LARGEST + " " + "3".repeat(36) + ".33 null");
      assertThat(pipeline.count("overflowed")).isOne();
    }
  }

  private static String sale(String city, String amount, Object units) {
    return "{\"city\": \"%s\", \"amount\": %s, \"units\": %s, \"at\": \"2021-03-02T10:00:00Z\"}"
        .formatted(city, amount, units);
  }
}
