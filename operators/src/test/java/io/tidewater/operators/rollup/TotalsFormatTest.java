package io.tidewater.operators.rollup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.rollup.Aggregate.Kind;
import io.tidewater.operators.rollup.Aggregator.Totals;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Users' savepoints hold these bytes. A new format takes a new version, and still reads these. */
class TotalsFormatTest {
  private static final String VERSION_1 =
      String.join(
              "",
              "01 0000000000000003", // the version, and the events
              "0000000000000002 00 00000006 04c9 00000002", // avg: 2 values, finite, 1225E-2
              "0000000000000003", // count()
              "00000001 08 01 00000002 626f", // count_distinct: one value, "bo"
              "01 00000002 626f", // max: "bo"
              "01 ffffffffffffffe7", // min: -25 hundredths
              "0000000000000002 00 00000006 04c9 00000002") // sum: as avg
          .replace(" ", "");

  private final Aggregator aggregator =
      new Aggregator(
          new Rollup(
              List.of(
                  Column.of("at", Simple.TIMESTAMPTZ),
                  Column.of("amount", new ColumnType.Decimal(12, 2)),
                  Column.of("buyer", Simple.STRING)),
              "at",
              Windows.tumbling(Duration.ofHours(1)),
              List.of(),
              List.of(
                  new Aggregate("sales", Kind.COUNT, null),
                  new Aggregate("total", Kind.SUM, "amount"),
                  new Aggregate("mean", Kind.AVG, "amount"),
                  new Aggregate("least", Kind.MIN, "amount"),
                  new Aggregate("last_buyer", Kind.MAX, "buyer"),
                  new Aggregate("buyers", Kind.COUNT_DISTINCT, "buyer")),
              Duration.ZERO,
              List.of()));
  private final Totals totals = aggregator.newTotals();

  @Test
  void writesVersion1() {
    totals.add(sale("12.50", "bo"));
    totals.add(sale(null, "bo"));
    totals.add(sale("-0.25", null));

    assertThat(HexFormat.of().formatHex(totals.toBytes())).isEqualTo(VERSION_1);
  }

  @Test
  void goesOnFromVersion1() {
    totals.merge(HexFormat.of().parseHex(VERSION_1));
    totals.add(sale("2.75", "ann"));
    totals.add(sale(null, "bo"));

    var row = (GenericRowData) totals.toRow("", new Span(0, 1), 0);
    assertThat(IntStream.range(2, row.getArity()).mapToObj(i -> String.valueOf(row.getField(i))))
        .containsExactly("5", "15.00", "5.00000000", "-0.25", "bo", "2", "null", "0", "5");
  }

  @Test
  void refusesALaterVersion() {
    byte[] bytes = HexFormat.of().parseHex(VERSION_1);
    bytes[0] = 2;

    assertThatThrownBy(() -> totals.merge(bytes)).hasMessageContaining("format version 2");
  }

  private static RowData sale(@Nullable String amount, @Nullable String buyer) {
    return GenericRowData.of(
        TimestampData.fromEpochMillis(0),
        amount == null ? null : DecimalData.fromBigDecimal(new BigDecimal(amount), 12, 2),
        buyer == null ? null : StringData.fromString(buyer));
  }
}
