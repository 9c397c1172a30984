package io.tidewater.operators.format.internal.rows;

import static io.tidewater.operators.decode.ColumnType.Simple.INT;
import static io.tidewater.operators.decode.ColumnType.Simple.LONG;
import static io.tidewater.operators.decode.ColumnType.Simple.STRING;
import static io.tidewater.operators.decode.ColumnType.Simple.TIMESTAMPTZ;
import static io.tidewater.operators.format.internal.rows.Fixtures.GUARD;
import static io.tidewater.operators.format.internal.rows.Fixtures.NOW;
import static io.tidewater.operators.format.internal.rows.Fixtures.decoder;
import static io.tidewater.operators.format.internal.rows.Fixtures.json;
import static io.tidewater.operators.format.internal.rows.Fixtures.lifted;
import static io.tidewater.operators.format.internal.rows.Fixtures.reason;
import static io.tidewater.operators.format.internal.rows.Fixtures.record;
import static io.tidewater.operators.format.internal.rows.Fixtures.row;
import static io.tidewater.operators.format.internal.rows.Fixtures.show;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordFormat.Decoder;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.RowShape.UnknownFields;
import io.tidewater.operators.json.JsonFormat;
import java.util.List;
import java.util.Set;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Keys, versions, event time and Kafka's columns. */
class RowRulesTest {
  private final Decoder decoder = decoder(shape(STRING, TIMESTAMPTZ, "at"));

  @Test
  void aFormatThatHasTravelledAddsKafkasColumns() throws Exception {
    JsonFormat format =
        InstantiationUtil.clone(new JsonFormat(shape(STRING, TIMESTAMPTZ, "at"), GUARD));

    Decoded decoded = format.newDecoder().decode(record(order("", "2026-03-02T11:00:00Z")));

    assertThat(row(decoded).getRowKind()).isEqualTo(RowKind.INSERT);
    assertThat(row(decoded).getArity()).isEqualTo(format.rowType().getFieldCount());
    assertThat(show(row(decoded)))
        .isEqualTo("( 1 2026-03-02T11:00:00Z 2 null orders 3 42 1 2026-03-02T10:00:00Z)");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'rev':1,'at':1700000000,'n':1}                   | id (from ref.id): | key column
          {'ref':{'id':null},'rev':1,'at':1700000000,'n':1} | id (from ref.id): | key column
          {'ref':{'id':'a'},'at':1700000000,'n':1}          | rev:              | order-by column
          {'ref':{'id':'a'},'rev':1,'n':1}                  | at:               | event time
          {'ref':{'id':'a'},'rev':1,'at':1700000000}        | n:                | required column
          """)
  void namesTheMissingField(String value, String field, String role) {
    assertThat(reason(decoder.decode(record(value)))).startsWith(field).contains(role);
  }

  @Test
  void theEventTimeIsCalledSoEvenWhereItOrdersTheVersions() {
    var shape =
        new RowShape(
            List.of(Column.of("id", STRING), Column.of("at", TIMESTAMPTZ)),
            UnknownFields.KEEP,
            "at",
            List.of("id"),
            List.of("at"),
            Set.of(),
            null);

    assertThat(reason(decoder(shape).decode(record("{'id':'a'}"))))
        .isEqualTo("at: it is missing or null, but is the event time");
  }

  @ParameterizedTest
  @CsvSource({
    "TIMESTAMPTZ, 1970-01-01T01:00:00.0019+01:00, 1",
    "TIMESTAMP, 1969-12-31T23:59:59.9999, -1",
    "TIMESTAMP_NS, 1970-01-01T00:00:01.000999999, 1000",
    "TIMESTAMPTZ_NS, 1969-12-31T23:59:59.999999999Z, -1"
  })
  void roundsEventTimeDown(Simple type, String at, long millis) {
    Decoded decoded = decoder(shape(STRING, type, "at")).decode(record(order("a", at)));

    assertThat(decoded).isEqualTo(new Decoded.Row(row(decoded), millis));
  }

  @Test
  void takesEventTimeFromKafkaIfItHasOne() {
    Decoder byKafka = decoder(shape(STRING, TIMESTAMPTZ, "_kafka_timestamp"));
    String order = order("a", "2030-01-01T00:00:00Z");

    Decoded decoded = byKafka.decode(record(order));

    assertThat(decoded).isEqualTo(new Decoded.Row(row(decoded), NOW.toEpochMilli()));
    assertThat(reason(byKafka.decode(stamped(-1, order)))).startsWith("_kafka_timestamp: ");
  }

  @Test
  void refusesAnEventFromTheFuture() {
    String early = order("a", "2026-03-02T11:00:00.001Z");

    assertThat(reason(decoder.decode(stamped(-1, early))))
        .isEqualTo(
            "at: 2026-03-02T11:00:00.001Z is more than event-time.max-future (1h) ahead of the"
                + " clock");
    assertThat(reason(decoder.decode(stamped(0, order("a", "2020-01-01T00:00:00Z")))))
        .contains("event-time.max-future", "Kafka timestamp 1970-01-01T00:00:00Z");
  }

  @Test
  void limitsTheBytesOfKeyAndVersion() {
    String largest = "ø".repeat((65_536 - Long.BYTES) / 2);
    String at = "2026-03-02T09:00:00Z";

    assertThat(row(decoder.decode(record(order(largest, at)))).getString(0)).hasToString(largest);
    assertThat(reason(decoder.decode(record(order(largest + "a", at)))))
        .contains("[id]", "65537 bytes", "64 KiB");
  }

  @Test
  void refusesAFaultyShapeAtOnce() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new JsonFormat(shape(STRING, TIMESTAMPTZ, "absent"), GUARD))
        .withMessageContaining("absent");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new JsonFormat(shape(STRING, LONG, "at"), GUARD))
        .withMessageContaining("not a timestamp");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> new JsonFormat(shape(new ColumnType.ListOf(INT), TIMESTAMPTZ, "at"), GUARD))
        .withMessageContaining("nested");
  }

  private static RowShape shape(ColumnType keyType, ColumnType timeType, String eventTime) {
    return new RowShape(
        List.of(
            lifted("id", keyType, "ref", "id"),
            Column.of("rev", LONG),
            Column.of("at", timeType),
            Column.of("n", INT)),
        UnknownFields.KEEP,
        eventTime,
        List.of("id"),
        List.of("rev"),
        Set.of("n"),
        null);
  }

  private static String order(String id, String at) {
    return "{'ref':{'id':'" + id + "'},'rev':1,'at':'" + at + "','n':2}";
  }

  private static KafkaRecord stamped(long timestamp, String value) {
    return new KafkaRecord("orders", 0, 0, 0, timestamp, null, json(value));
  }
}
