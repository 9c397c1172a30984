package io.tidewater.sinks.internal.write;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.internal.rows.RowForm;
import io.tidewater.sinks.internal.settings.ErasureSecret;
import io.tidewater.sinks.internal.settings.SinkLayout;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class ChangeBufferTest {
  private static final Schema COLUMNS =
      new Schema(
          optional(1, "key", Types.LongType.get()),
          optional(2, "version", Types.LongType.get()),
          optional(3, "text", Types.StringType.get()));
  private final RowForm form =
      new RowForm(
          new SinkLayout(
              "t",
              "id",
              "live",
              COLUMNS,
              List.of("key"),
              List.of("version"),
              null,
              List.of(),
              ErasureSecret.NONE,
              null,
              null,
              false,
              false),
          COLUMNS);
  private final ChangeBuffer buffer = new ChangeBuffer();

  private record Row(long key, long version, String text) {
    static Row of(RowData row) {
      return new Row(row.getLong(0), row.getLong(1), row.getString(2).toString());
    }

    RowData data() {
      return GenericRowData.of(key, version, StringData.fromString(text));
    }
  }

  @Test
  void itHoldsEachKeysFirstRowOfTheHighestVersionInTheOrderOfTheKeys() {
    long seed = Long.getLong("seed", System.nanoTime());
    System.out.println("ChangeBufferTest: -Dseed=" + seed);
    Random random = new Random(seed);
    for (int keys : new int[] {5000, 3, 20_000}) {
      Map<Long, Row> oracle = new LinkedHashMap<>();
      for (int i = 0; i < 30_000; i++) {
        // Some rows are larger than a page.
        Row row =
            new Row(
                random.nextInt(keys),
                random.nextInt(10),
                i + "x".repeat(random.nextInt(2000) == 0 ? 300_000 : random.nextInt(100)));
        buffer.add(form, row.data());
        oracle.merge(row.key, row, (held, next) -> next.version > held.version ? next : held);
      }

      assertThat(
              IntStream.range(0, buffer.size())
                  .mapToObj(number -> Row.of(buffer.row(number)))
                  .toList())
          .isEqualTo(List.copyOf(oracle.values()));
      for (Row row : oracle.values()) {
        assertThat(buffer.find(form.key(row.data())).version).isEqualTo(form.version(row.data()));
      }
      assertThat(buffer.find(form.key(new Row(-1, 0, "").data()))).isNull();
      assertThat(buffer.bytes())
          .isGreaterThan(oracle.values().stream().mapToLong(row -> row.text.length()).sum());
      buffer.clear();
      assertThat(buffer.bytes()).isZero();
    }
  }

  @Test
  void aHotKeyTakesNoMoreRoom() {
    buffer.add(form, new Row(1, 1000, "same length").data());
    long before = buffer.bytes();
    for (long version = 1001; version < 5000; version++) {
      buffer.add(form, new Row(1, version, "same length").data());
    }

    assertThat(buffer.bytes()).isEqualTo(before);
  }
}
