package io.tidewater.sinks.internal.merge;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.Rig;
import io.tidewater.sinks.internal.rows.RowForm;
import io.tidewater.sinks.internal.rows.RowForms;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.model.VersionsColumn;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The quick way gives the rule's bytes, or gives up. */
class BinaryMergeTest {
  private static final Schema SCHEMA =
      new Schema(
          required(1, "key", Types.LongType.get()),
          required(2, "version", Types.LongType.get()),
          optional(3, "text", Types.StringType.get()),
          optional(4, "count", Types.IntegerType.get()),
          optional(5, "at", Types.TimestampType.withZone()),
          optional(6, "price", Types.DecimalType.of(30, 2)),
          optional(7, "_extra", Types.StringType.get()),
          optional(8, "tags", Types.ListType.ofOptional(9, Types.IntegerType.get())));

  private final long seed = Long.getLong("seed", 1);
  private final Random random = new Random(seed);

  @Test
  void agreesWithTheRuleOnRandomEvents(@TempDir Path scratch) {
    Table table = new Rig(SCHEMA, PartitionSpec.unpartitioned(), scratch).table();
    SinkLayout layout =
        SinkLayout.of(table, "t", "live", table.schema(), List.of("key"), List.of("version"))
            .toBuilder()
            .partial(true)
            .build();
    VersionsColumn.addTo(table);
    RowForms forms = new RowForms(layout);
    RowForm given = forms.declared();
    RowForm form = forms.ofMerged(table);
    MergedColumns columns = new MergedColumns(form, layout, table);
    VersionedRows rows = new VersionedRows(columns, "t");
    MergeRule rule = new MergeRule(columns);
    BinaryMerge quick = BinaryMerge.of(columns);
    int taken = 0;
    int givenUp = 0;
    for (int key = 0; key < 2000; key++) {
      BinaryRowData stored = null;
      for (int round = 0; round < 4; round++) {
        VersionedRow before =
            stored == null ? null : rows.ofStored(stored, form.version(stored), false);
        VersionedRow after = before;
        quick.start();
        boolean isUsual = stored == null || quick.start(stored, form.version(stored));
        for (int left = random.nextInt(3); left >= 0; left--) {
          BinaryRowData event = given.binary(event()).copy();
          boolean[] carried = rows.carriedBy(given, lacking());
          after =
              rule.merge(
                  after, rows.ofEvent(given.convert(event, form), given.version(event), carried));
          isUsual =
              isUsual && quick.add(event, given.version(event), quick.positionsIn(given, carried));
        }
        BinaryRowData expected = form.binary(rows.toStored(after)).copy();
        if (isUsual) {
          assertThat(quick.finish())
              .as("seed %d, key %d", seed, key)
              .isEqualTo(expected.equals(stored) ? null : expected);
          assertThat(quick.version()).isEqualTo(after.version());
          taken++;
        } else {
          givenUp++;
        }
        stored = expected;
      }
    }
    assertThat(taken).isGreaterThan(3000);
    assertThat(givenUp).isGreaterThan(1000);
  }

  private Set<Integer> lacking() {
    return IntStream.rangeClosed(3, 8)
        .filter(id -> random.nextBoolean())
        .boxed()
        .collect(Collectors.toSet());
  }

  private RowData event() {
    int value = random.nextInt(20);
    GenericRowData row =
        GenericRowData.of(
            1L,
            (long) random.nextInt(20),
            StringData.fromString("x".repeat(value)),
            -value,
            TimestampData.fromEpochMillis(value, 1000 * value),
            DecimalData.fromBigDecimal(BigDecimal.valueOf(value), 30, 2),
            value == 0 ? StringData.fromString("{\"text\":1}") : null,
            new GenericArrayData(new Object[] {value, null}));
    row.setField(2 + random.nextInt(6), null);
    return row;
  }
}
