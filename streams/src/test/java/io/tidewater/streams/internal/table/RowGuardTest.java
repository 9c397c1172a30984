package io.tidewater.streams.internal.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.json.JsonFormat;
import io.tidewater.watermarks.FutureGuard;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.apache.flink.util.InstantiationUtil;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class RowGuardTest {

  @Test
  void aValueWhosePartitionCannotBeStoredIsADeadLetter() throws Exception {
    var shape =
        new RowShape(
            List.of(Column.of("amount", new ColumnType.Decimal(4, 2))),
            RowShape.UnknownFields.IGNORE,
            "_kafka_timestamp",
            List.of(),
            List.of(),
            Set.of(),
            null);
    var schema = new Schema(Types.NestedField.optional(1, "amount", Types.DecimalType.of(4, 2)));
    RecordFormat format =
        InstantiationUtil.clone(
            RowGuard.of(PartitionSpec.builderFor(schema).truncate("amount", 10).build(), schema)
                .around(new JsonFormat(shape, new FutureGuard(Duration.ZERO))));
    assertThat(decode(format, "-99.91"))
        .isInstanceOf(Decoded.Dead.class)
        .asString()
        .contains("amount");
    assertThat(decode(format, "-99.90")).isInstanceOf(Decoded.Row.class);
    assertThat(decode(format, "null")).isInstanceOf(Decoded.Row.class);
  }

  private static Decoded decode(RecordFormat format, String amount) {
    byte[] value = ("{\"amount\":" + amount + "}").getBytes(UTF_8);
    return format.newDecoder().decode(new KafkaRecord("t", 0, 0, 0, 1, null, value));
  }
}
