package io.tidewater.operators.format.internal.mongodb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.format.internal.changelog.LogPartition;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DocumentChangeTest {
  private static final String KEY = "{'id':'{\\'$oid\\': \\'65a1\\'}'}";
  private static final Column ID = Column.of("_id", ColumnType.Simple.STRING);

  private final LogPartition partition =
      new LogPartition(LogPartition.shape(ChangeLog.Tool.DEBEZIUM, ChangeLog.Use.MIRROR, ID), 0);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'$oid':'65a1'}                                   | '65a1'
      [{'$numberLong':'9007199254740993'},{'$numberInt':'1'},2] | [9007199254740993,1,2]
      {'$numberDecimal':'12.50'}                        | 12.50
      {'$numberDouble':'-Infinity'}                     | '-Infinity'
      {'$date':1772445600123}                           | '2026-03-02T10:00:00.123Z'
      {'$date':{'$numberLong':'-1'}}                    | '1969-12-31T23:59:59.999Z'
      {'$date':'2026-03-02T11:00:00.123+01:00'}         | '2026-03-02T10:00:00.123Z'
      {'$binary':'AQI=','$type':'00'}                   | 'AQI='
      {'$binary':{'base64':'AAAAAAAAAAAAAAAAAAAAAQ==','subType':'04'}} | '00000000-0000-0000-0000-000000000001'
      {'$undefined':true}                               | null
      {'$regex':'a','$options':''}                      | {'$regex':'a','$options':''}
      """)
  void aWrapperBecomesItsValue(String wrapper, String expected) throws BadValueException {
    Payload document = new ExtendedJson().read(("{'v':" + wrapper + "}").replace('\'', '"'));

    assertThat(UTF_8.decode(document.toJson()).toString().replace('"', '\''))
        .isEqualTo("{'v':" + expected + "}");
  }

  @Test
  void aDeleteTakesItsIdFromTheKafkaKey() {
    assertThat(
            partition.send(
                KEY,
                change("c", 1, "{'_id':{'$oid':'65a1'},'name':'pen','n':{'$numberLong':'3'}}")))
        .isEqualTo("c 65a1 pen 3");
    assertThat(partition.send(KEY, change("d", 2, null))).isEqualTo("d 65a1");
    assertThat(partition.send(KEY, null)).isEqualTo("tombstone");
    assertThat(partition.send(null, change("d", 3, null)))
        .startsWith("dead: MongoDB's delete names its document only in the Kafka key");
  }

  @Test
  void aTombstoneThatCompactionLeftDeletesItsDocument() {
    partition.skip();

    assertThat(partition.send(KEY, null)).isEqualTo("d 65a1");
  }

  @Test
  void anArchivesDeleteHasItsId() {
    var archive =
        new LogPartition(LogPartition.shape(ChangeLog.Tool.DEBEZIUM, ChangeLog.Use.ARCHIVE, ID), 0);

    assertThat(archive.send("{'id':'7'}", change("d", 1, null))).isEqualTo("d 7 null null");
  }

  @Test
  void anUpdateWithoutItsDocumentMakesNoRow() {
    assertThat(partition.send(KEY, change("u", 1, null)))
        .startsWith("dead: after:")
        .contains("change_streams_update_full");
  }

  @Test
  void changesInOneSecondKeepTheirOrderWhenSentAgain() {
    String ninth = partition.position(partition.decode(change("u", 9, "{'_id':1}")));
    String tenth = partition.position(partition.decode(change("u", 10, "{'_id':1}")));

    assertThat(partition.position(partition.decode(change("u", 9, "{'_id':1}"))))
        .isEqualTo(ninth)
        .isLessThan(tenth);
    assertThat(tenth).isEqualTo("a0.j1700000000.b10.1");
  }

  @Test
  void aSnapshotThatDoesNotKnowItsPositionLosesToTheChangesAfterIt() {
    String loaded =
        partition.position(
            partition.decode(
                change("r", -1, "{'_id':1}").replace("1700000000000", "1700000009000")));

    assertThat(partition.position(partition.decode(change("u", 1, "{'_id':1}"))))
        .isGreaterThan(loaded);
  }

  private static String change(String op, int ord, @Nullable String after) {
    return "{'op':'%s','before':null,'after':%s,'source':{'connector':'mongodb','name':'m','ts_ms':1700000000000,'ord':%d,'db':'shop','collection':'items'}}"
        .formatted(op, after == null ? null : "'" + after.replace("'", "\\'") + "'", ord);
  }
}
