package io.tidewater.operators.format.internal.redact;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.connect.ConnectJson;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Privacy;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.redact.Blanker.Piece;
import io.tidewater.operators.json.JsonEncoding;
import io.tidewater.operators.side.Omitted;
import io.tidewater.operators.side.SideFormat.Stored;
import io.tidewater.operators.side.SideRecord;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In the JSON here, single quotes stand for double. */
class DroppedFieldsTest {
  private static final ChangeLog LOG =
      new ChangeLog(
          ChangeLog.Use.MIRROR, ChangeLog.OnTruncate.STOP, List.of(), ChangeLog.UNAVAILABLE_VALUE);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          7 | {'id':7, 'MAIL':'ann','n':1.50,'mail':{'a':1}} | 7 | {'id':7, 'MAIL':null,'n':1.50,'mail':null}
            | {'to':[{'ip':12,'b':2},[{'ip':[1]}]],'ip':3}   |   | {'to':[{'ip':null,'b':2},[{'ip':null}]],'ip':3}
            | {'payload':{'after':{'mail':'ann'}}}           |   | {'payload':{'after':{'mail':null}}}
          | {'to':[' {ip:12}','x'],'n':'{a}'}              |   | {'to':['{}','x'],'n':'{a}'}
          u:ann               | {'id':7,'mail':'ann'}        |                    | {'id':7,'mail':null}
          {'id':7,'mail':'a'} | {'id':7}                     | {'id':7,'mail':null} | {'id':7}
          7 | {'meta':{'by':'ann','op':'put'},'id':7}        |   7 | {'meta':{'by':null,'op':null},'id':7}
          7 | {'meta':{'by':7,'op':'delete'}}                | 7 | {'meta':{'by':null,'op':'delete'}}
          7 |                                                | 7 |
          """)
  void takesThemOutOfJson(String key, String value, String keyLeft, String valueLeft)
      throws UnavailableException {
    Stored stripped = strip(null, key, value);

    assertThat(stripped.omitted()).isEqualTo(Omitted.NOTHING);
    assertHolds(stripped, keyLeft, valueLeft);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'mail':'a'} | {'op':'u','source':{'db':'d'},'before':{'mail':'a'},'after':{'source':'b'}} \
            | {'mail':null} | {'op':'u','source':{'db':'d'},'before':{'mail':null},'after':{'source':null}}
          {'schema':null,'payload':{'mail':'a'}} | {'payload':{'op':'c','after':{'mail':'a','id':7}}} \
            | {'schema':null,'payload':{'mail':null}} | {'payload':{'op':'c','after':{'mail':null,'id':7}}}
          Struct{mail=ann} | {'id':7,'mail':'ann'} | `` | {'id':7,'mail':null}
          """)
  void takesThemOutOfAChangeAndItsKey(String key, String value, String keyLeft, String valueLeft)
      throws UnavailableException {
    assertHolds(strip(LOG, key, value), keyLeft, valueLeft);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {"{'mail':'ann'", "'ann'", "{} {'mail':'ann'}", "{'op':'c','after':'ann'}"})
  void leavesOutAValueThatDoesNotParse(String value) throws UnavailableException {
    Stored stripped = strip(LOG, "{'id':7}", value);

    assertThat(stripped.omitted()).isEqualTo(Omitted.PRIVATE);
    assertHolds(stripped, "{'id':7}", null);
    assertHolds(strip(LOG, "ann", value), "", null);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      CANAL    | {'type':'UPDATE','es':1,'data':[{'mail':@},{'id':'2','mail':@}],'old':[{},{'mail':@}],'sql':@}
      MAXWELL  | {'database':'d','type':'update','ts':1,'data':{'id':1,'mail':@},'old':{'mail':@},'query':@,'primary_key':@}
      OGG      | {'op_type':'U','before':{'MAIL':@},'after':{'ID':1,'MAIL':@}}
      DMS      | {'data':{'id':1,'mail':@},'was':{'mail':@},'metadata':{'operation':'update','partition-key-value':@}}
      DEBEZIUM | {'op':'u','source':{'query':@},'after':null,'updateDescription':@}
      DEBEZIUM | {'type':'UPDATE','es':1,'data':[{'mail':@}],'old':[{'mail':@}]}
      """)
  void blanksEveryImageOfEachToolAndWhatRepeatsIt(ChangeLog.Tool tool, String value)
      throws UnavailableException {
    Stored stripped = strip(LOG.writtenBy(tool), "{'pk.mail':'ann'}", value.replace("@", "'ann'"));

    assertHolds(stripped, "{'pk.mail':null}", value.replace("@", "null"));
  }

  @Test
  void takesADocumentOutOfItsStringToBlankIt() throws UnavailableException {
    String change = "{'op':'c','source':{'connector':'mongodb'},'after':%s}";
    Stored stripped =
        strip(LOG, "{'id':'7'}", change.formatted("'{\\'_id\\':7,\\'mail\\':\\'ann\\'}'"));

    assertHolds(stripped, "{'id':'7'}", change.formatted("{'_id':7,'mail':null}"));
  }

  private static void assertHolds(Stored stored, @Nullable String key, @Nullable String value) {
    assertThat(stored.record().source().key()).isEqualTo(bytes(key));
    assertThat(stored.record().source().value()).isEqualTo(bytes(value));
  }

  private static Stored strip(@Nullable ChangeLog log, String key, String value)
      throws UnavailableException {
    var shape =
        new RowShape(
            List.of(Column.of("id", ColumnType.Simple.LONG)),
            RowShape.UnknownFields.IGNORE,
            "_kafka_timestamp",
            List.of("id"),
            List.of("_kafka_offset"),
            Set.of(),
            new RowShape.Deletes(
                RowShape.KeyFormat.STRING,
                new RowShape.DeleteWhen(List.of("meta", "op"), "delete")),
            new Privacy(
                List.of(List.of("mail"), List.of("to", "ip"), List.of("meta"), List.of("source")),
                ""),
            log);
    var source = new KafkaRecord("orders", 0, 0, 0, 0, bytes(key), bytes(value));
    return new DroppedFields(
            shape,
            new RecordFields.Reader(
                log == null ? new JsonEncoding() : new ConnectJson(),
                Piece.VALUE,
                shape.changeLog()),
            new RecordFields.Reader(new ConnectJson(), Piece.KEY, shape.changeLog()),
            true)
        .strip(new Stored(new SideRecord(source, "why"), Omitted.NOTHING));
  }

  private static byte @Nullable [] bytes(@Nullable String text) {
    return text == null ? null : text.replace('\'', '"').getBytes(UTF_8);
  }
}
