package io.tidewater.operators.format.internal.rows;

import static io.tidewater.operators.decode.ColumnType.Simple.INT;
import static io.tidewater.operators.decode.ColumnType.Simple.LONG;
import static io.tidewater.operators.decode.ColumnType.Simple.STRING;
import static io.tidewater.operators.decode.ColumnType.Simple.TIMESTAMPTZ;
import static io.tidewater.operators.format.internal.rows.Fixtures.decoder;
import static io.tidewater.operators.format.internal.rows.Fixtures.json;
import static io.tidewater.operators.format.internal.rows.Fixtures.lifted;
import static io.tidewater.operators.format.internal.rows.Fixtures.reason;
import static io.tidewater.operators.format.internal.rows.Fixtures.record;
import static io.tidewater.operators.format.internal.rows.Fixtures.row;
import static io.tidewater.operators.format.internal.rows.Fixtures.show;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordFormat.Decoder;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.RowShape.DeleteWhen;
import io.tidewater.operators.decode.RowShape.Deletes;
import io.tidewater.operators.decode.RowShape.KeyFormat;
import io.tidewater.operators.decode.RowShape.UnknownFields;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeletesTest {
  private static final List<Column> COLUMNS =
      List.of(
          lifted("id", LONG, "ref", "no"),
          Column.of("shop", STRING),
          Column.of("rev", LONG),
          Column.of("at", TIMESTAMPTZ),
          Column.of("n", INT));
  private static final int EXTRA = COLUMNS.size();
  private static final String ORDER = "'ref':{'no':7},'rev':1,'at':1700000000";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          op      | d    | 'n':1,'op':'d'             | DELETE | {'op':'d'}
          op      | d    | 'n':1,'op':'D'             | INSERT | {'op':'D'}
          op      | null | 'n':1,'op':null            | INSERT | {'op':null}
          op      | d    | 'n':1,'op':['d']           | INSERT | {'op':['d']}
          op      | d    | 'n':1                      | INSERT | null
          op      | true | 'op':true                  | DELETE | {'op':true}
          n       | 0    | 'n':0                      | DELETE | null
          meta.op | d    | 'meta':{'op':'d'}          | DELETE | {'meta':{'op':'d'}}
          meta.op | d    | 'n':1,'meta':null          | INSERT | {'meta':null}
          op      | d    | 'n':'many','op':'d'        | DELETE | null
          op      | d    | 'op':'d','shop':{'a':[1]}  | DELETE | null
          """)
  void deleteWhenDecidesTheKind(
      String field, String equals, String fields, RowKind kind, String extra) {
    Deletes deletes =
        new Deletes(KeyFormat.STRING, new DeleteWhen(List.of(field.split("\\.", -1)), equals));
    KafkaRecord record = record("{" + fields + "," + ORDER + "}");

    Decoded kept = decoder(shape(UnknownFields.KEEP, "id", "rev", deletes)).decode(record);
    Decoded strict = decoder(shape(UnknownFields.REJECT, "id", "rev", deletes)).decode(record);

    assertThat(kept).isEqualTo(new Decoded.Row(row(kept), 1_700_000_000_000L));
    assertThat(row(kept).getRowKind()).isEqualTo(kind);
    assertThat(show(row(kept).getField(EXTRA))).isEqualTo(extra.replace('\'', '"'));
    assertThat(row(strict).getRowKind()).isEqualTo(kind);
    assertThat(row(strict).getLong(0)).isEqualTo(7);
  }

  @Test
  void anUnknownFieldStopsARowButNotADelete() {
    Decoder decoder = byRevision("id", KeyFormat.STRING);

    assertThat(row(decoder.decode(record("{'x':1,'op':'d'," + ORDER + "}"))).getRowKind())
        .isEqualTo(RowKind.DELETE);
    assertThat(reason(decoder.decode(record("{'x':1,'op':'u'," + ORDER + "}")))).startsWith("x: ");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'op':'d','at':1700000000}                          | rev: it is missing
          {'op':'d','rev':1}                                  | at: it is missing
          {'op':'d','rev':1,'at':4000000000}                  | event-time.max-future
          {'n':'x','op':'d','rev':'x','at':1700000000}        | rev: expected a long
          {'op':'d','ref':{'no':'x'},'rev':1,'at':1700000000} | ref.no: expected a long
          {'op':'u','op':'d','rev':1,'at':1700000000}         | op: the field is given twice
          {'op':'d','rev':1,'at':1700000000,'n':              | invalid JSON
          {'op':'u','rev':1,'at':1700000000,'n':1}            | id (from ref.no): it is missing
          """)
  void aKafkaKeyMakesUpOnlyForTheKeyOfADelete(String value, String expected) {
    assertThat(reason(byRevision("id", KeyFormat.STRING).decode(record(json("7"), json(value)))))
        .contains(expected);
  }

  @Test
  void theKafkaKeyFillsInWhatTheValueLacks() {
    Decoder decoder = byRevision("id,shop", KeyFormat.JSON);
    byte[] partial = json("{'op':'d'," + ORDER + "}");
    byte[] whole = json("{'op':'d','shop':'own'," + ORDER + "}");

    assertThat(key(decoder.decode(record(json("{'id':7,'shop':'a'}"), partial)))).isEqualTo("7 a");
    assertThat(key(decoder.decode(record(json("not JSON"), whole)))).isEqualTo("7 own");
    assertThat(reason(decoder.decode(record(json("{'id':8,'shop':'a'}"), partial))))
        .contains("differs from the value in id");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          STRING | id      | 7                               | 7 null
          STRING | shop    | 'ø'                             | null "ø"
          STRING | shop    | ``                              | `null `
          JSON   | id      | 7                               | 7 null
          JSON   | shop    | 'ø'                             | null ø
          JSON   | id      | {'ref':{'no':7},'x':1}          | 7 null
          JSON   | id      | {'id':7}                        | 7 null
          JSON   | id      | {'ref':'other','id':7}          | 7 null
          JSON   | id,shop | {'shop':'a','ref':{'no':7}}     | 7 a
          JSON   | shop,id | {'id':7,'shop':'a'}             | 7 a
          """)
  void aNullValueDeletesItsKey(KeyFormat format, String columns, String key, String expected) {
    Decoded decoded = byOffset(columns, format).decode(record(json(key), null));

    assertThat(key(decoded)).isEqualTo(expected);
    assertThat(decoded).isEqualTo(new Decoded.Row(row(decoded), Decoded.NO_EVENT_TIME));
    assertThat(show(row(decoded))).endsWith("orders 3 42 1 2026-03-02T10:00:00Z)");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          STRING | id      |                    | the Kafka key is null
          STRING | id      | x                  | expected a long
          STRING | id,shop | 7                  | set source.key-format to json
          JSON   | id      | x                  | invalid JSON
          JSON   | id      | null               | found null
          JSON   | id      | {'ref':{'no':1.5}} | ref.no: expected a long
          JSON   | id,shop | 7                  | expected a JSON object
          JSON   | id,shop | {'id':7}           | it has no shop
          """)
  void anUnusableKeyIsADeadLetter(KeyFormat format, String columns, String key, String expected) {
    assertThat(reason(byOffset(columns, format).decode(record(json(key), null))))
        .contains("Kafka key", expected);
  }

  @Test
  void aTextKeyMustBeUtf8() {
    assertThat(reason(byOffset("shop", KeyFormat.STRING).decode(record(new byte[] {-1}, null))))
        .contains("invalid UTF-8");
  }

  @Test
  void aNullValueThatCannotDeleteSaysWhatToSet() {
    KafkaRecord record = new KafkaRecord("orders", 0, 0, 0, -1, json("7"), null);
    RowShape appending = shape(UnknownFields.KEEP, "id", "_kafka_offset", null);
    RowShape byTimestamp =
        shape(UnknownFields.KEEP, "id", "_kafka_timestamp", new Deletes(KeyFormat.STRING, null));

    assertThat(reason(byRevision("id", KeyFormat.STRING).decode(record)))
        .contains("null", "rev", "order-by", "_kafka_offset");
    assertThat(reason(decoder(appending).decode(record))).contains("null", "job: upsert");
    assertThat(reason(decoder(byTimestamp).decode(record))).startsWith("_kafka_timestamp: ");
  }

  private static String key(Decoded decoded) {
    GenericRowData row = row(decoded);
    assertThat(row.getRowKind()).isEqualTo(RowKind.DELETE);
    return show(row.getField(0)) + " " + show(row.getField(1));
  }

  private static Decoder byRevision(String key, KeyFormat format) {
    Deletes deletes = new Deletes(format, new DeleteWhen(List.of("op"), "d"));
    return decoder(shape(UnknownFields.REJECT, key, "rev", deletes));
  }

  private static Decoder byOffset(String key, KeyFormat format) {
    return decoder(shape(UnknownFields.KEEP, key, "_kafka_offset", new Deletes(format, null)));
  }

  private static RowShape shape(UnknownFields unknown, String key, String order, Deletes deletes) {
    return new RowShape(
        COLUMNS, unknown, "at", List.of(key.split(",", -1)), List.of(order), Set.of("n"), deletes);
  }
}
