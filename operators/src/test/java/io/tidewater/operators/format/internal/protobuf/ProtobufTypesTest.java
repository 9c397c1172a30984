package io.tidewater.operators.format.internal.protobuf;

import static io.tidewater.operators.format.internal.protobuf.ProtoRecords.hex;
import static io.tidewater.operators.format.internal.protobuf.ProtoRecords.paths;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.format.internal.numbers.FieldRules;
import io.tidewater.operators.format.internal.numbers.NamePaths;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProtobufTypesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      int32                       |                                       | INT            | {'x':0}
      optional int32              |                                       | INT            | {}
      optional int32              | x: 0                                  | INT            | {'x':0}
      repeated string             |                                       | ListOf         | {'x':[]}
      map<bool, bytes>            | x {key: true}                         | MapOf          | {'x':{'true':''}}
      uint32                      | x: 4294967295                         | LONG           | {'x':4294967295}
      fixed64                     | x: 18446744073709551615               | precision=20   | {'x':18446744073709551615}
      google.protobuf.Int64Value  |                                       | LONG           | {}
      google.protobuf.Int64Value  | x {}                                  | LONG           | {'x':0}
      google.protobuf.Timestamp   | x {seconds: -62135596800 nanos: 1000} | TIMESTAMPTZ]   | {'x':'0001-01-01T00:00:00.000001Z'}
      google.protobuf.Timestamp   | x {seconds: -1 nanos: 1}              | TIMESTAMPTZ_NS | {'x':'1969-12-31T23:59:59.000000001Z'}
      google.protobuf.Timestamp   | x {seconds: 253402300799 nanos: 1}    | TIMESTAMPTZ_NS | {'x':'9999-12-31T23:59:59.000000001Z'}
      google.protobuf.Duration    | x {seconds: -1 nanos: -5}             | scale=9        | {'x':-1.000000005}
      google.protobuf.Empty       | x {}                                  | STRING         | {'x':'{}'}
      google.protobuf.Value       | x {list_value {values [{null_value: 0}, {bool_value: true}, {struct_value {}}]}} | STRING | {'x':'[null,true,{}]'}
      google.type.Date            | x {year: 2024 month: 2 day: 29}       | DATE           | {'x':'2024-02-29'}
      google.type.Date            | x {month: 2 day: 29}                  | DATE           | {'x':'year 0, month 2, day 29'}
      google.type.TimeOfDay       | x {hours: 23 seconds: 5}              | TIME           | {'x':'23:00:05'}
      google.type.TimeOfDay       | x {minutes: 60}                       | TIME           | {'x':'0 h, 60 min, 0 s, 0 ns'}
      google.type.Money           | x {units: 3}                          | currency_code  | {'x':{'currency_code':'','units':3,'nanos':0}}
      confluent.type.Decimal      | x {value: "\\xfb\\x2e" scale: 2}      | scale=18       | {'x':-12.34}
      confluent.type.Decimal      | x {}                                  | scale=18       | {'x':0}
      """)
  void aFieldHasItsTypeAndValue(String type, String text, String column, String json)
      throws Exception {
    ProtoRecords records = ProtoRecords.of(type + " x = 1;");
    byte[] bytes = records.write(text == null ? "" : text);

    assertThat(records.json(bytes)).isEqualTo(json);
    assertThat(String.valueOf(records.payload(bytes).schema())).contains(column);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "(confluent.field_meta) = {params: [{value: '9', key: 'precision'}, {value: '2', key: 'scale'}]}",
        "(confluent.field_meta) = {params {key: 'precision' value: '9'} params {key: 'scale' value: '2'}}",
        "(confluent.field_meta).params = {key: 'precision', value: '9'}, (confluent.field_meta).params = {key: 'scale', value: '2'}"
      })
  void connectsMetadataGivesADecimalItsDigits(String options) throws Exception {
    assertThat(
            ProtoRecords.of("confluent.type.Decimal x = 1 [" + options + "];")
                .payload(new byte[0])
                .schema())
        .isEqualTo(
            new ColumnType.Struct(
                List.of(new ColumnType.Field("x", new ColumnType.Decimal(9, 2)))));
  }

  @Test
  void connectsMetadataMayNameALogicalType() throws Exception {
    String day =
        "[(confluent.field_meta) = {params: [{key: 'connect.name', value: 'io.debezium.time.Date'}]}];";

    assertThat(
            ProtoRecords.of("int32 a = 1 " + day + "google.protobuf.Int32Value b = 2 " + day)
                .json("b {value: 1}"))
        .isEqualTo("{'a':'1970-01-01','b':'1970-01-02'}");
  }

  @Test
  void proto2HasGroupsAndRequiredFieldsAndNoDefaults() throws Exception {
    var records =
        new ProtoRecords(
            "enum E {A = 3;} message M {required int32 id = 1; optional E e = 2; optional int32 n = 3 [default = 5]; repeated group Line = 4 {optional string sku = 5;} extensions 9;}",
            "M",
            FieldRules.AS_WRITTEN);

    assertThat(records.json("id: 1 Line {sku: 'a'} Line {}"))
        .isEqualTo("{'id':1,'line':[{'sku':'a'},{}]}");
    assertThat(records.json(hex("0801 1007 4802")))
        .isEqualTo("{'id':1,'e':'7','line':[],'#9':[{'varint':2}]}");
    assertThatThrownBy(() -> records.json("n: 1"))
        .hasMessageContaining("id: the field is required");
    assertThatThrownBy(() -> records.json(hex("0801 23")))
        .hasMessageContaining("line: a group's start and end");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      int32 x = 1;                     | 08 8080808010   | x: the number is too large
      uint32 x = 1;                    | 08 8080808010   | x: the number is too large
      bool x = 1;                      | 0802            | x: a bool is neither
      string x = 1;                    | 0a01 ff         | x: a string is invalid UTF-8
      string x = 1;                    | 0801            | x: field 1 is not encoded as its type is
      M x = 1;                         | 0a05 00         | x: the data ends too early
      google.protobuf.Timestamp x = 1; | 0a06 10ffffffff07 | x: a Timestamp is not from
      google.protobuf.Timestamp x = 1; | 0a02 1801       | x: field 3: its type has no such field
      int32 x = 1;                     | 00 00000001 00  | set source.schema-registry
      """)
  void aFaultNamesItsField(String field, String bytes, String reason) {
    assertThatThrownBy(() -> ProtoRecords.of(field).json(hex(bytes)))
        .isInstanceOf(BadValueException.class)
        .hasMessageContaining(reason);
  }

  @Test
  void unknownFieldsAreKeptUnlessTheyCouldBePrivate() throws Exception {
    byte[] bytes = hex("1a026869 1a01ff 2505000000 0a02 1007");
    String body = "message In {int32 n = 1;} In inner = 1; string ssn = 2;";

    assertThat(
            ProtoRecords.of(body, new FieldRules(null, NamePaths.NONE, paths("ssn"), true))
                .json(bytes))
        .isEqualTo(
            "{'inner':{'n':0,'#2':[{'varint':7}]},'ssn':'','#3':[{'text':'hi'},{'bytes':'/w=='}],'#4':[{'fixed32':5}]}");
    assertThatThrownBy(
            () ->
                ProtoRecords.of(
                        body, new FieldRules(null, NamePaths.NONE, paths("inner.pin"), true))
                    .json(bytes))
        .hasMessageContaining(
            "inner: field 2: the schema lacks it, so it could be the private field pin");
    assertThat(
            ProtoRecords.of(body, new FieldRules(null, NamePaths.NONE, paths("inner.pin"), false))
                .json(bytes))
        .isEqualTo("{'inner':{'n':0},'ssn':''}");
  }

  @Test
  void textThatHoldsAPrivateFieldIsWithheld() throws Exception {
    ProtoRecords records =
        ProtoRecords.of(
            "optional string ssn = 1; M spouse = 2;",
            new FieldRules(null, NamePaths.NONE, paths("spouse.ssn"), true));

    assertThat(records.json("spouse {ssn: '123'}")).isEqualTo("{'spouse':'{}'}");
  }

  @Test
  void aChangeHasNullsAndConnectsMaps() throws Exception {
    ProtoRecords records =
        ProtoRecords.of(
            """
            Value before = 1; Value after = 2; Source source = 3; string op = 4;
            message Source {string snapshot = 1; int64 lsn = 2; int32 row = 3;}
            message Value {
              optional string note = 1; repeated TagsEntry tags = 2; VariableScaleDecimal n = 3;
              message TagsEntry {string key = 1; google.protobuf.StringValue value = 2;}
              message VariableScaleDecimal {int32 scale = 1; bytes value = 2;}
            }
            """);

    assertThat(
            records.json("op: 'c' source {} after {tags {key: 'a'} n {scale: 1 value: '\\x0f'}}"))
        .isEqualTo(
            "{'before':null,'after':{'note':null,'tags':{'a':null},'n':1.5},'source':{'snapshot':null,'lsn':null,'row':0},'op':'c'}");
  }
}
