package io.tidewater.sinks.internal.files;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.sinks.internal.parquet.LibraryColumns;
import java.io.IOException;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class OpenFileTest {
  private static final Schema COLUMNS =
      new Schema(
          optional(1, "amount", Types.DecimalType.of(10, 2)),
          required(2, "order id", Types.StringType.get()));

  @Test
  void aNullInARequiredColumnIsRefusedByName() throws IOException {
    OpenFile file = open();

    assertThatThrownBy(() -> file.write(GenericRowData.of(null, null)))
        .hasMessage("A row has a null in the required column order id");
  }

  @Test
  void aDecimalOfAnotherScaleIsRefused() throws IOException {
    OpenFile file = open();
    var row = GenericRowData.of(DecimalData.fromUnscaledLong(1, 10, 3), StringData.fromString("1"));

    assertThatThrownBy(() -> file.write(row)).hasMessageContaining("decimal(10,2), wrong scale");
  }

  private static OpenFile open() throws IOException {
    return new OpenFile(
        "memory",
        COLUMNS,
        Parquet.writeData(new InMemoryOutputFile())
            .schema(COLUMNS)
            .withSpec(PartitionSpec.unpartitioned())
            .createWriterFunc(unused -> LibraryColumns.writerOf(COLUMNS))
            .build());
  }
}
