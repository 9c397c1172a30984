package io.tidewater.operators.format.internal.protobuf;

import static io.tidewater.operators.format.internal.protobuf.ProtoRecords.hex;
import static io.tidewater.operators.format.internal.protobuf.ProtoRecords.paths;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.format.internal.numbers.FieldRules;
import io.tidewater.operators.format.internal.redact.Blanker;
import io.tidewater.operators.format.internal.redact.Blanks;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProtobufBlanksTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      string x = 1; int32 n = 2;                                | x: 'secret' n: 1                      | X     | {'x':'','n':1}
      message C {string pin = 1; int32 n = 2;} repeated C x = 1;| x {pin: 'secret' n: 1} x {n: 2}       | x.pin | {'x':[{'pin':'','n':1},{'pin':'','n':2}]}
      map<string, string> x = 1;                                | x {key: 'a' value: 'secret'} x {key: 'b' value: 'c'} | x.a | {'x':{'a':'','b':'c'}}
      map<string, string> x = 1;                                | x {key: 'secret'}                     | x     | {'x':{}}
      google.protobuf.Struct x = 1;       | x {fields {key: 'a' value {string_value: 'secret'}}}        | x.a   | {'x':'{}'}
      string x = 1;                                             | x: '{a: secret}'                      | x.a   | {'x':'{}'}
      google.protobuf.StringValue x = 1;                        | x {value: '{a: secret}'}              | x.a   | {'x':''}
      optional string pin = 1; M x = 2;                         | x {x {pin: 'secret'}}                 | x.x.pin | {'x':'{\\'x\\':{}}'}
      """)
  void aPrivateValueGoesAndTheOthersStay(String body, String text, String path, String json)
      throws Exception {
    ProtoRecords records = ProtoRecords.of(body);

    byte[] blanked = blank(records, records.write(text), new Blanks(paths(path).paths()));

    assertThat(new String(blanked, ISO_8859_1)).doesNotContain("secret");
    assertThat(records.json(blanked)).isEqualTo(json);
  }

  @Test
  void aRequiredFieldGetsAConstant() throws Exception {
    var records =
        new ProtoRecords(
            "message C {required string pin = 1;} message M {required C card = 1; required int32 n = 2;}",
            "M",
            FieldRules.AS_WRITTEN);

    assertThat(
            records.json(
                blank(
                    records,
                    records.write("card {pin: 'secret'} n: 7"),
                    new Blanks(paths("card", "n").paths()))))
        .isEqualTo("{'card':{'pin':''},'n':0}");
  }

  @Test
  void valuesThatNoReaderWouldShowGoToo() throws Exception {
    ProtoRecords records = ProtoRecords.of("string x = 1;");
    // The field twice, and one that the schema lacks.
    byte[] bytes = hex("0a0141 0a0142 120143");

    assertThat(blank(records, bytes, new Blanks(paths("x").paths()))).isEqualTo(hex("120143"));
    assertThat(blank(records, bytes, new Blanks(paths("x", "ssn").paths()))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      string                    | x: 'gone'       | gone  | {'x':'gone'}
      string                    | x: 'secret'     | gone  | {'x':''}
      bool                      | x: true         | false | {'x':true}
      int32                     | x: 7            | 0     | {'x':1}
      google.protobuf.BoolValue | x {value: true} | true  | {'x':true}
      google.protobuf.BoolValue | x {}            | true  | {}
      """)
  void aMarkStillTellsADelete(String type, String text, String mark, String json) throws Exception {
    ProtoRecords records = ProtoRecords.of(type + " x = 1;");

    assertThat(
            records.json(
                blank(
                    records,
                    records.write(text),
                    new Blanks(paths("x").paths(), paths("x").paths(), mark))))
        .isEqualTo(json);
  }

  private static byte[] blank(ProtoRecords records, byte[] bytes, Blanks blanks) throws Exception {
    return ((Blanker) records.reader)
        .blank(bytes, ProtoRecords.record(bytes), Blanker.Piece.VALUE, blanks);
  }
}
