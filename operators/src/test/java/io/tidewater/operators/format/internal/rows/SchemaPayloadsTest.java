package io.tidewater.operators.format.internal.rows;

import static io.tidewater.operators.format.internal.rows.Fixtures.GUARD;
import static io.tidewater.operators.format.internal.rows.Fixtures.columns;
import static io.tidewater.operators.format.internal.rows.Fixtures.decoder;
import static io.tidewater.operators.format.internal.rows.Fixtures.json;
import static io.tidewater.operators.format.internal.rows.Fixtures.reason;
import static io.tidewater.operators.format.internal.rows.Fixtures.record;
import static io.tidewater.operators.format.internal.rows.Fixtures.shape;
import static io.tidewater.operators.format.internal.rows.Fixtures.struct;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Field;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RecordFormat.Decoder;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.RowShape.Deletes;
import io.tidewater.operators.decode.RowShape.KeyFormat;
import io.tidewater.operators.decode.RowShape.UnknownFields;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.envelope.RecordContent;
import io.tidewater.operators.format.internal.values.JsonPayload;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SchemaPayloadsTest {

  @Test
  void withASchemaNanAndInfinityAreValues() throws Exception {
    RowShape shape =
        shape(UnknownFields.REJECT, Column.of("f", Simple.FLOAT), Column.of("d", Simple.DOUBLE));
    Payload value = typed("{'f':'NaN','d':'-Infinity'}", struct());
    assertThat(
            columns(
                new RowDecoder(shape, GUARD, null)
                    .decode(new RecordContent.Plain(value), record(""))))
        .isEqualTo("NaN -Infinity");
  }

  @Test
  void aKeysSchemaSaysWhetherAFormatApplies() throws Exception {
    assertThat(keyOfType(Simple.DATE)).isEqualTo("1");
    assertThat(keyOfType(Simple.STRING)).isEqualTo("31");
  }

  @Test
  void anOutageIsNoDeadLetter() {
    Encoding.Reader keys =
        bytes -> {
          throw new UnavailableException("down", null);
        };
    assertThatThrownBy(
            () -> byDay(keys).decode(new RecordContent.Plain(null), record(json("1"), null)))
        .isInstanceOf(UnavailableException.class);
  }

  @Test
  void onlyAFieldWithAValueAsksForANewColumn() {
    Decoder decoder =
        decoder(shape(UnknownFields.ADD, Column.of("s", struct(new Field("a", Simple.INT)))));
    assertThat(columns(decoder.decode(record("{'x':null,'s':{'y':[[],{'z':null}],'a':1}}"))))
        .isEqualTo("(1)");
    assertThat(reason(decoder.decode(record("{'s':{'y':[null,{'z':0}]}}"))))
        .startsWith("s.y: no column takes this field");
  }

  private static String keyOfType(ColumnType type) throws Exception {
    Payload key = typed("{'day':'1970-01-02'}", struct(new Field("day", type)));
    return columns(
        byDay(bytes -> key).decode(new RecordContent.Plain(null), record(json("1"), null)));
  }

  private static RowDecoder byDay(Encoding.Reader keys) {
    return new RowDecoder(
        new RowShape(
            List.of(Column.of("day", Simple.DATE).with(Fixtures.options("format=yyyy-dd-MM"))),
            UnknownFields.IGNORE,
            "_kafka_timestamp",
            List.of("day"),
            List.of("_kafka_offset"),
            Set.of(),
            new Deletes(KeyFormat.AVRO, null)),
        GUARD,
        keys);
  }

  private static Payload typed(String text, ColumnType schema) {
    byte[] bytes = text.replace('\'', '"').getBytes(UTF_8);
    return new JsonPayload(bytes, 0, bytes.length, schema);
  }
}
