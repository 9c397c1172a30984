package io.tidewater.sinks.internal.files;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.MetricsModes;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileColumnsTest {
  private static final Schema CLASHING =
      new Schema(number(1, "2fa"), number(2, "_2fa"), number(3, "_2fa_1"), number(4, "a b"));

  @Test
  void onlyANameThatWouldClashChanges() {
    Schema harmless = new Schema(number(1, "2fa"), number(2, "a b"));

    assertThat(FileColumns.of(harmless)).isSameAs(harmless);
    assertThat(FileColumns.of(CLASHING).columns())
        .extracting(NestedField::name)
        .containsExactly("_2fa_1_1", "_2fa", "_2fa_1", "a b");
  }

  @Test
  void aColumnKeepsItsMetricsModeUnderItsNewName() {
    MetricsConfig ofTable =
        MetricsConfig.from(Map.of("write.metadata.metrics.column.2fa", "none"), CLASHING, null);

    MetricsConfig inFile = FileColumns.metrics(ofTable, CLASHING, FileColumns.of(CLASHING));

    assertThat(inFile.columnMode("_2fa_1_1")).isEqualTo(MetricsModes.None.get());
    assertThat(inFile.columnMode("_2fa")).isEqualTo(ofTable.columnMode("_2fa"));
  }

  @Test
  void aSortThatSpillsKeepsBothColumnsUnderTheirNames(@TempDir Path scratch) throws IOException {
    List<String> sorted = new ArrayList<>();
    SortOrder order = SortOrder.builderFor(CLASHING).asc("2fa").build();
    try (RecordSorter sorter = new RecordSorter(CLASHING, order, scratch, 1)) {
      Record empty = GenericRecord.create(CLASHING);
      sorter.add(empty.copy("2fa", 2, "_2fa", 3));
      sorter.add(empty.copy("2fa", 1, "_2fa", 4));
      sorter.drain(row -> sorted.add(row.getField("2fa") + " " + row.getField("_2fa")));
    }

    assertThat(sorted).containsExactly("1 4", "2 3");
  }

  private static NestedField number(int id, String name) {
    return optional(id, name, Types.IntegerType.get());
  }
}
