package io.tidewater.operators.decode;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.decode.ColumnType.Simple;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FlinkTypesTest {

  @ParameterizedTest
  @CsvSource({
    "BOOLEAN, BOOLEAN",
    "INT, INT",
    "LONG, BIGINT",
    "FLOAT, FLOAT",
    "DOUBLE, DOUBLE",
    "DATE, DATE",
    "TIME, BIGINT",
    "TIMESTAMP, TIMESTAMP(6)",
    "TIMESTAMPTZ, TIMESTAMP_LTZ(6)",
    "TIMESTAMP_NS, TIMESTAMP(9)",
    "TIMESTAMPTZ_NS, TIMESTAMP_LTZ(9)",
    "STRING, STRING",
    "UUID, BINARY(16)",
    "BINARY, BYTES"
  })
  void mapsSimpleTypes(Simple type, String expected) {
    assertThat(flinkType(type)).isEqualTo(expected);
  }

  @Test
  void onlyMapKeysAreNotNullable() {
    ColumnType.Field field = new ColumnType.Field("d", new ColumnType.Decimal(12, 2));
    ColumnType list = new ColumnType.ListOf(new ColumnType.Struct(List.of(field)));

    assertThat(flinkType(new ColumnType.MapOf(new ColumnType.Fixed(3), list)))
        .isEqualTo("MAP<BINARY(3) NOT NULL, ARRAY<ROW<`d` DECIMAL(12, 2)>>>");
  }

  private static String flinkType(ColumnType type) {
    return FlinkTypes.rowType(List.of(Column.of("c", type))).getTypeAt(0).asSummaryString();
  }
}
