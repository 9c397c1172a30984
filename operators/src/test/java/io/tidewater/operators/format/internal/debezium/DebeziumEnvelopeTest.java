package io.tidewater.operators.format.internal.debezium;

import static io.tidewater.operators.format.internal.debezium.Changes.read;
import static io.tidewater.operators.format.internal.debezium.Changes.reader;
import static io.tidewater.operators.format.internal.debezium.Changes.text;
import static io.tidewater.operators.format.internal.debezium.Changes.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType.Field;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.ColumnType.Struct;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.format.internal.envelope.RecordContent.Delete;
import io.tidewater.operators.format.internal.envelope.RecordContent.Origin;
import io.tidewater.operators.format.internal.envelope.RecordContent.Other;
import io.tidewater.operators.format.internal.envelope.RecordContent.Truncate;
import io.tidewater.operators.format.internal.envelope.RecordContent.Write;
import io.tidewater.operators.format.internal.values.JsonPayload;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DebeziumEnvelopeTest {
  @Test
  void eachOperationKeepsItsImage() throws BadValueException {
    Write update =
        write(
            reader(),
            "\uFEFF { 'before':{'a':1}, 'after' : {'a':['ø',{}] } ,'op':'u','ts_ms':7}\n");

    assertThat(update.origin()).isEqualTo(new Origin("u", "a0.1", 7, false));
    assertThat(text(update.after())).isEqualTo("{'a':['ø',{}] }");
    assertThat(text(((Delete) read("{'op':'d','before':{'a':1},'after':null}")).before()))
        .isEqualTo("{'a':1}");
    assertThat(((Delete) read("{'op':'d','before':null}")).before()).isNull();
    assertThat(read("{'op':'t','source':{'lsn':5}}"))
        .isEqualTo(new Truncate(new Origin("t", "a0.a5.a5.1", Decoded.NO_EVENT_TIME, false)));
  }

  @Test
  void anImageHasTheSchemaOfEitherImage() throws BadValueException {
    Struct row = new Struct(List.of(new Field("a", Simple.INT)));
    byte[] bytes = Changes.bytes("xx{'op':'d','before':{'a':1}}xx");
    Struct envelope = new Struct(List.of(new Field("after", row)));

    Delete delete = (Delete) reader().read(new JsonPayload(bytes, 2, bytes.length - 2, envelope));

    assertThat(delete.before()).isEqualTo(new JsonPayload(bytes, 21, 28, row));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          c | 'ts_ms':1500,'snapshot':'false'  | c | 1500
          c | 'ts_ms':0,'snapshot':'true'      | r | 99
          c | 'ts_sec':2,'snapshot':null       | c | 2000
          c | 'ts_usec':2999,'snapshot':'last' | r | 2
          r | 'snapshot':'false'               | r | 99
          u | 'snapshot':'last'                | u | 99
          """)
  void theOriginSaysWhenAndWhetherItIsASnapshot(
      String op, String source, String reported, long time) throws BadValueException {
    String text = "{'op':'" + op + "','after':{},'ts_ms':99,'source':{" + source + "}}";
    boolean isSnapshot = reported.equals("r");

    assertThat(write(reader(), text).origin())
        .isEqualTo(new Origin(reported, isSnapshot ? "a0.0" : "a0.1", time, isSnapshot));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          null                                                            | tombstone
          {'ts_ms':1}                                                     | heartbeat
          {'source':{},'databaseName':'a','ddl':'DROP TABLE b'}           | schema-change
          {'status':'BEGIN','id':'7','ts_ms':1,'event_count':null}        | transaction
          {'status':'END','id':'7','data_collections':[{'a':1}],'more':1} | transaction
          {'op':'m','source':{},'message':{'prefix':'a'}}                 | message
          """)
  void whatIsNoChangeIsNamed(String text, String kind) throws BadValueException {
    assertThat(read(text)).isEqualTo(new Other(kind));
  }

  @Test
  void aNullValueIsATombstone() throws BadValueException {
    assertThat(reader().read(null)).isEqualTo(new Other("tombstone"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'id':1,'name':'secret','__op':'c','ts_ms':1}   | ExtractNewRecordState
          {'id':1,'status':'END','source':'secret'}       | ExtractNewRecordState
          ['secret']                                      | not a Debezium envelope
          {'op':'c','source':{},'after':'secret'}         | after: expected an object, found a string
          {'op':'d','source':{},'before':[]}              | before: expected an object, found an array
          {'op':'c','source':{},'after':null}             | after: it is missing or null
          {'op':'secret','after':{}}                      | op: it is none of
          {'op':'c','op':'d','after':{}}                  | op: the field is given twice
          {'op':'c','after':{},'source':{'lsn':1,'lsn':2}} | source.lsn: the field is given twice
          {'op':'c','after':{},'source':{'ts_ms':'secret'}} | source.ts_ms: it is not an epoch time
          {'op':'c','after':{},'ts_ms':1700000000000000}  | ts_ms: it is not an epoch time
          {'op':'c','after':{}} secret                    | text after the end
          {'op':'c','after':{'a':secret}}                 | invalid JSON near byte
          ``                                              | it is empty
          """)
  void whatIsNoEnvelopeGetsAReasonWithoutItsValues(String text, String reason) {
    assertThatThrownBy(() -> read(text))
        .isInstanceOf(BadValueException.class)
        .hasMessageContaining(reason)
        .hasMessageNotContaining("secret");
  }
}
