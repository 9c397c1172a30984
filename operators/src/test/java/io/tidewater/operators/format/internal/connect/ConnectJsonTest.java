package io.tidewater.operators.format.internal.connect;

import static io.tidewater.operators.format.internal.connect.Wrapped.bytes;
import static io.tidewater.operators.format.internal.connect.Wrapped.read;
import static io.tidewater.operators.format.internal.connect.Wrapped.struct;
import static io.tidewater.operators.format.internal.connect.Wrapped.text;
import static io.tidewater.operators.format.internal.connect.Wrapped.wrap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType.Field;
import io.tidewater.operators.decode.ColumnType.ListOf;
import io.tidewater.operators.decode.ColumnType.MapOf;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.ColumnType.Struct;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.format.internal.values.JsonPayload;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectJsonTest {
  private static final String ID = "{'type':'int32','field':'id'}";
  private static final String DAY =
      "{'default':1,'field':'day','name':'io.debezium.time.Date','type':'int32'}";
  private static final String ROW =
      struct(
          ID,
          DAY,
          "{'type':'map','keys':{'type':'string'},'values':{'type':'double'},'field':'map'}",
          "{'type':'bytes','name':'org.apache.kafka.connect.data.Decimal',"
              + "'parameters':{'scale':'2'},'field':'price'}");

  private final ConnectJsonReader reader = new ConnectJsonReader();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'id':1}",
        "{'schema':'public','payload':'text'}",
        "{'schema':null,'payload':{},'id':1}",
        "{'payload':7}",
        "not even JSON",
        ""
      })
  void whatHasNoWrapperIsPassedOn(String text) throws BadValueException {
    byte[] bytes = bytes(text);

    assertThat(reader.read(bytes)).isEqualTo(JsonPayload.of(bytes));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'schema':null,'payload':{'a':1.0}}",
        "{'payload':{'a':1.0},'schema':null}",
        "{'payload':{'a':1.0}}"
      })
  void aWrapperMayLackItsSchema(String text) throws BadValueException {
    assertThat(text(read(text))).isEqualTo("{'a':1.0}");
    assertThat(read(text).schema()).isNull();
  }

  @Test
  void oneSchemaIsOneInstanceHoweverTheWrapperIsWritten() throws BadValueException {
    Payload first = reader.read(bytes(wrap(ROW, "{'day':0}")));

    for (String text :
        List.of(
            wrap(ROW, "{'day':0}"),
            "{'payload':{'day':0},'schema':" + ROW + "}",
            "\uFEFF {\r\n 'schema' : " + ROW + " ,\t'payload' : { 'day' : 0 } }\r\n")) {
      for (int other = 0; other < 5; other++) {
        reader.read(bytes(wrap("{'type':'int32','doc':'" + text.length() + other + "'}", "1")));
      }
      Payload next = reader.read(bytes(text));
      assertThat(next.schema()).isSameAs(first.schema());
      assertThat(text(next)).isEqualTo("{'day':'1970-01-01'}");
    }
  }

  @Test
  void aDefaultFillsAMissingFieldButNotANull() throws BadValueException {
    assertThat(text(read(wrap(ROW, "{'id':1}")))).isEqualTo("{'id':1,'day':'1970-01-02'}");
    assertThat(text(read(wrap(ROW, "{'day':null}")))).isEqualTo("{'day':null}");
    assertThat(text(read(wrap(ROW, "null")))).isEqualTo("null");
  }

  @Test
  void anInvalidDefaultMattersOnlyWhenItIsNeeded() throws BadValueException {
    String schema = struct("{'type':'int32','field':'id','default':'x'}");

    assertThat(text(read(wrap(schema, "{'id':1}")))).isEqualTo("{'id':1}");
    assertThatThrownBy(() -> read(wrap(schema, "{}")))
        .hasMessageStartingWith("id: it is missing, and its default is invalid");
  }

  @Test
  void mapsComeAsObjectsOrPairs() throws BadValueException {
    String vector = "{'type':'array','items':{'type':'float'}}";
    Payload byDay =
        read(
            wrap("{'type':'map','keys':" + DAY + ",'values':" + vector + "}", "[[2,[1.50,null]]]"));
    Payload byRow =
        read(
            wrap("{'type':'map','keys':" + struct(ID) + ",'values':" + ID + "}", "[[{'id':1},2]]"));

    assertThat(byDay.schema()).isEqualTo(new MapOf(Simple.DATE, new ListOf(Simple.FLOAT)));
    assertThat(text(byDay)).isEqualTo("{'1970-01-03':[1.50,null]}");
    assertThat(byRow.schema()).isInstanceOf(ListOf.class);
    assertThat(text(byRow)).isEqualTo("[{'key':{'id':1},'value':2}]");
    assertThat(text(read(wrap(ROW, "{'day':0,'map':{'ø':'NaN','b':1e400}}"))))
        .endsWith("{'ø':'NaN','b':1e400}}");
  }

  @Test
  void anEnvelopeWhoseSchemaIsTrimmedStillHasBothImages() throws BadValueException {
    String schema =
        struct(
            "{'type':'struct','field':'after','fields':[" + DAY + "]}",
            "{'type':'string','field':'op'}");

    Payload payload = read(wrap(schema, "{'before':{'day':2},'source':{'a':[0.10]},'op':'d'}"));

    assertThat(text(payload))
        .isEqualTo("{'before':{'day':'1970-01-03'},'source':{'a':[0.10]},'op':'d'}");
    assertThat(payload.schema())
        .isInstanceOfSatisfying(
            Struct.class,
            type ->
                assertThat(type.fields())
                    .contains(
                        new Field("before", new Struct(List.of(new Field("day", Simple.DATE))))));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'id':'secret'}           | id: expected its schema's type int32, found a string
          {'day':1.5}               | day: the number is not of its schema's type int32
          {'map':{'secret':true}}   | map: expected its schema's type double, found a boolean
          {'map':[['secret']]}      | map: expected its schema's type double, found the end of an array
          {'map':[[null,1]]}        | map: expected its schema's type string, found null
          {'price':'12.5'}          | price: a decimal in a string must be base64
          {'price':'125'}           | price: a decimal in a string must be base64
          {'price':''}              | price: a decimal has no bytes
          {'more':'secret'}         | more: the record's own schema lacks this field
          {'id':1,'id':1}           | id: the field is given twice
          {'id':secret}             | invalid JSON near byte
          {}} {                     | there is text after the end of the value
          """)
  void aFaultIsNamedButItsValueIsNot(String payload, String reason) throws BadValueException {
    for (int round = 0; round < 2; round++) {
      assertThatThrownBy(() -> reader.read(bytes(wrap(ROW, payload))))
          .isInstanceOf(BadValueException.class)
          .hasMessageContaining(reason)
          .hasMessageNotContaining("secret");
      // The second round finds the schema by its bytes.
      reader.read(bytes(wrap(ROW, "{}")));
    }
  }

  @Test
  void aMapKeyWithHalfOfASurrogatePairIsRefused() {
    assertThatThrownBy(() -> read(wrap(ROW, "{'map':[['secret\\ud800',1]]}")))
        .hasMessage("map: as a map key: it holds half of a surrogate pair");
  }

  @Test
  void aWrapperHasItsTwoFieldsOnceAndNoOthers() throws BadValueException {
    byte[] more = bytes(wrap(ROW, "{},'more':1"));
    byte[] twice = bytes(wrap(ROW, "{},'payload':{}"));

    assertThatThrownBy(() -> reader.read(more)).hasMessageContaining("other fields");
    assertThatThrownBy(() -> reader.read(twice)).hasMessage("payload: the field is given twice");
    reader.read(bytes(wrap(ROW, "{}")));
    assertThatThrownBy(() -> reader.read(more)).hasMessageContaining("text after the end");
    assertThatThrownBy(() -> reader.read(twice)).hasMessageContaining("text after the end");
  }

  @Test
  void aFaultySchemaIsNamed() {
    assertThatThrownBy(() -> read(wrap(struct("{'type':'text','field':'a'}"), "{}")))
        .hasMessage("schema: a: its type is none of Kafka Connect's");
    assertThatThrownBy(() -> read(wrap(struct(ID, ID), "{}")))
        .hasMessage("schema: id: the field is given twice");
    assertThatThrownBy(() -> read(wrap("{'type':'array'}", "[]")))
        .hasMessage("schema: it lacks items");
  }

  @Test
  void overlongUtf8IsRefused() {
    byte[] bytes = bytes(wrap("{'type':'string'}", "'ø'"));
    bytes[bytes.length - 4] = (byte) 0xC0;

    assertThatThrownBy(() -> reader.read(bytes))
        .hasMessage("invalid UTF-8 at byte " + (bytes.length - 4));
  }

  @Test
  void nestingAndGrowthAreLimited() {
    String large = struct("{'type':'string','field':'a','default':'" + "x".repeat(1 << 20) + "'}");
    String doubling = "'type':'int32'";
    for (int level = 0; level < 60; level++) {
      doubling =
          "'type':'array','default':[{},{}],'items':" + struct("{'field':'a'," + doubling + "}");
    }
    String doubled = struct("{'field':'a'," + doubling + "}");

    assertThatThrownBy(() -> read(wrap(ROW, "[".repeat(600)))).hasMessageContaining("past a limit");
    assertThatThrownBy(
            () ->
                read(
                    wrap(
                        "{'type':'array','items':" + large + "}",
                        "[" + "{},".repeat(9999) + "{}]")))
        .hasMessageContaining("larger than 64 MiB");
    assertThatThrownBy(() -> read(wrap(doubled, "{}"))).hasMessageContaining("larger than 4 MiB");
  }
}
