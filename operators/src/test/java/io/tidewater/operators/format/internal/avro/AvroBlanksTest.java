package io.tidewater.operators.format.internal.avro;

import static io.tidewater.operators.format.internal.avro.AvroRecords.field;
import static io.tidewater.operators.format.internal.avro.AvroRecords.json;
import static io.tidewater.operators.format.internal.avro.AvroRecords.record;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.avro.AvroEncoding;
import io.tidewater.operators.avro.RegistryAccess;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.format.internal.redact.Blanker.Piece;
import io.tidewater.operators.format.internal.redact.Blanks;
import io.tidewater.operators.format.internal.redact.RecordFields;
import io.tidewater.operators.format.internal.registry.FakeRegistry;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AvroBlanksTest {
  @AutoClose private final FakeRegistry registry = new FakeRegistry();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          x   | 'string'                         | 'ann'               | ''
          X   | ['null','string']                | {'string':'ann'}    | null
          x   | 'long'                           | 4711                | 0
          x   | 'double'                         | 47.5                | 0.0
          x   | {'type':'bytes','logicalType':'decimal','precision':4,'scale':0} | 'a' | 0
          x   | {'type':'enum','name':'E','symbols':['A','B']} | 'B'   | 'A'
          x   | {'type':'array','items':'string'} | ['ann']            | []
          x.a | {'type':'map','values':'int'}    | {'a':1,'b':2}       | {'a':0,'b':2}
          x.a | {'type':'array','items':{'type':'record','name':'I','fields':[{'name':'a','type':'int'},{'name':'b','type':'float'}]}} \
              | [{'a':1,'b':2},{'a':3,'b':4}] | [{'a':0,'b':2.0},{'a':0,'b':4.0}]
          x.string | ['int','string']            | {'string':'ann'}    | {'string':''}
          x.a | {'type':'array','items':{'type':'record','name':'io.confluent.connect.avro.MapEntry','fields':[{'name':'key','type':'string'},{'name':'value','type':'int'}]}} \
              | [{'key':'a','value':1},{'key':'b','value':2}] | {'a':0,'b':2}
          """)
  void aBlankStillDecodesAndTheRestIsAsItWas(String path, String type, String value, String left)
      throws Exception {
    var blanks = new Blanks(List.of(List.of(path.split("\\."))));

    assertThat(blanked(type, value, blanks)).isEqualTo(json("{'x':" + left + ",'z':'kept'}"));
  }

  @ParameterizedTest
  @CsvSource({"true,false", "false,false", "true,true", "false,true"})
  void aMarkGoesOnTellingADelete(String value, String mark) throws Exception {
    List<List<String>> paths = List.of(List.of("x"));

    assertThat(blanked("'boolean'", value, new Blanks(paths, paths, mark)))
        .isEqualTo(json("{'x':" + value + ",'z':'kept'}"));
  }

  @Test
  void aFieldIsKnownByTheNameThatTheLatestSchemaGivesIt() throws Exception {
    String old = record("R", field("mail", "'string'"));
    int id = registry.add("orders-value", old);
    registry.add("orders-value", record("R", "{'name':'x','type':'string','aliases':['mail']}"));

    assertThat(
            blanked(
                AvroRecords.fromJson(id, old, "{'mail':'ann'}"), new Blanks(List.of(List.of("x")))))
        .isEqualTo(json("{'x':''}"));
  }

  private String blanked(String type, String value, Blanks blanks) throws Exception {
    String schema = record("R", field("x", type), field("z", "'string'"));
    return blanked(
        AvroRecords.fromJson(registry.add(schema), schema, "{'x':" + value + ",'z':'kept'}"),
        blanks);
  }

  private String blanked(byte[] value, Blanks blanks) throws Exception {
    var access = RegistryAccess.at(registry.url());
    var encoding = new AvroEncoding(access, List.of("orders-value"));
    var record = new KafkaRecord("orders", 0, 0, 0, 0, null, value);
    byte[] blanked = new RecordFields.Reader(encoding, Piece.VALUE, null).of(record).with(blanks);
    return AvroRecords.text(encoding.newReader().readValue(blanked, record));
  }
}
