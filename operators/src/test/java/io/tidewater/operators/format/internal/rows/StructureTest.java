package io.tidewater.operators.format.internal.rows;

import static io.tidewater.operators.decode.ColumnType.Simple.BINARY;
import static io.tidewater.operators.decode.ColumnType.Simple.INT;
import static io.tidewater.operators.decode.ColumnType.Simple.STRING;
import static io.tidewater.operators.format.internal.rows.Fixtures.columns;
import static io.tidewater.operators.format.internal.rows.Fixtures.decoder;
import static io.tidewater.operators.format.internal.rows.Fixtures.lifted;
import static io.tidewater.operators.format.internal.rows.Fixtures.reason;
import static io.tidewater.operators.format.internal.rows.Fixtures.record;
import static io.tidewater.operators.format.internal.rows.Fixtures.row;
import static io.tidewater.operators.format.internal.rows.Fixtures.shape;
import static io.tidewater.operators.format.internal.rows.Fixtures.struct;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType.Field;
import io.tidewater.operators.decode.ColumnType.ListOf;
import io.tidewater.operators.decode.ColumnType.MapOf;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.RecordFormat.Decoder;
import io.tidewater.operators.decode.RowShape.UnknownFields;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Nested types, paths and unknown fields. */
class StructureTest {
  private static final Column[] COLUMNS = {
    lifted("origin", STRING, "route", "origin"),
    Column.of("items", new ListOf(struct(new Field("price", INT)))),
    Column.of("stock", new MapOf(INT, struct(new Field("n", INT)))),
    Column.of("grid", new ListOf(new ListOf(struct(new Field("n", INT))))),
  };

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {}                                           | null null null null
          {'route':null,'items':null,'stock':null}     | null null null null
          {'route':{},'items':[],'stock':{}}           | null [] {} null
          {'route':{'origin':'LAX'}}                   | LAX null null null
          {'items':[{'price':1},{},null]}              | null [(1) (null) null] null null
          {'stock':{'2':{'n':5},'1':null,'3':{}}}      | null null {2=(5) 1=null 3=(null)} null
          {'grid':[[{'n':1},{'n':2}],[],null]}         | null null null [[(1) (2)] [] null]
          """)
  void readsNestedValues(String json, String expected) {
    assertThat(columns(decode(UnknownFields.REJECT, json))).isEqualTo(expected);
    assertThat(columns(decode(UnknownFields.KEEP, json))).isEqualTo(expected + " null");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'route':'LAX'}                      | route: expected an object, found "LAX"
          {'route':[]}                         | route: expected an object, found an array
          {'items':{}}                         | items: expected an array, found an object
          {'items':[{},7]}                     | items[1]: expected an object, found 7
          {'items':[{},{},{'price':'x'}]}      | items[2].price: expected an int, found "x"
          {'grid':[[],[{'n':[]}]]}             | grid[1][0].n: expected an int, found an array
          {'stock':{'x':{}}}                   | stock.x: as a map key: expected an int
          {'stock':{'1':null,'1':null}}        | stock.1: the map key is given twice
          {'stock':{'1':{},'1.0':{}}}          | stock.1.0: the map key is given twice
          {'route':null,'route':{}}            | route: the field is given twice
          {'items':[{'price':1,'price':1}]}    | items[0].price: the field is given twice
          {'x':1,'x':1}                        | x: the field is given twice
          {'x':[{'y':1,'y':2}]}                | x[0].y: the field is given twice
          {'x':{'y':'\\udc00'}}                | x.y: \\udc00 is half of a surrogate pair
          """)
  void namesTheFullPathOfAFault(String json, String expected) {
    assertThat(reason(decode(UnknownFields.KEEP, json))).startsWith(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'x': 1.50e+400, 'y': null}              | {'x':1.50e+400,'y':null}        | x
          {'x': [1, {'y': [true, {}]}, []]}        | {'x':[1,{'y':[true,{}]},[]]}    | x
          {'ø\\ud83c\\udf0a': 'a\\n\\'\\u00e5'}    | {'ø🌊':'a\\n\\'å'}              | ø🌊
          {'_extra':1,'_kafka_offset':2}           | {'_extra':1,'_kafka_offset':2}  | _extra
          {'route':{'origin':'A','to':'B'},'x':1}  | {'route':{'to':'B'},'x':1}      | route.to
          {'x':1,'route':{'origin':'A'},'y':2}     | {'x':1,'y':2}                   | x
          {'items':[{},{'x':1,'y':2},{},{'x':3},{}]} | {'items':[null,{'x':1,'y':2},null,{'x':3}]} | items[1].x
          {'stock':{'1':{'n':1},'2':{'x':{}}}}     | {'stock':{'2':{'x':{}}}}        | stock.2.x
          {'grid':[[],[{},{'x':1}],[{'x':2}]]}     | {'grid':[null,[null,{'x':1}],[{'x':2}]]} | grid[1][1].x
          """)
  void keepsIgnoresOrRejectsUnknownFields(String json, String extra, String firstUnknown) {
    Decoded kept = decode(UnknownFields.KEEP, json);

    assertThat(row(kept).getField(COLUMNS.length)).hasToString(extra.replace('\'', '"'));
    assertThat(columns(kept)).isEqualTo(columns(decode(UnknownFields.IGNORE, json)) + " " + extra);
    assertThat(reason(decode(UnknownFields.REJECT, json)))
        .startsWith(firstUnknown + ": no column takes this field");
  }

  @Test
  void severalColumnsShareAField() {
    Decoder decoder =
        decoder(
            shape(
                UnknownFields.KEEP,
                Column.of("a", struct(new Field("n", INT))),
                lifted("text", STRING, "a", "n"),
                lifted("other", INT, "a", "m"),
                Column.of("m", new MapOf(STRING, INT)),
                lifted("k", STRING, "m", "k"),
                Column.of("l", new ListOf(struct(new Field("p", INT)))),
                lifted("qs", new ListOf(struct(new Field("q", INT))), "l")));

    Decoded decoded =
        decoder.decode(
            record("{'a':{'n':1.0,'m':2,'z':3},'m':{'j':4,'k':5},'l':[{'p':6,'q':7},{'q':8}]}"));

    assertThat(columns(decoded))
        .isEqualTo("(1) 1.0 2 {j=4 k=5} 5 [(6) (null)] [(7) (8)] {'a':{'z':3}}");
  }

  @Test
  void binaryMapKeysAreComparedByContent() {
    Decoder decoder = decoder(shape(UnknownFields.KEEP, Column.of("m", new MapOf(BINARY, INT))));

    assertThat(columns(decoder.decode(record("{'m':{'AA==':1,'AQ==':2}}"))))
        .isEqualTo("{00=1 01=2} null");
    assertThat(reason(decoder.decode(record("{'m':{'AA==':1,'AA':2}}")))).contains("twice");
  }

  private static Decoded decode(UnknownFields unknown, String json) {
    return decoder(shape(unknown, COLUMNS)).decode(record(json));
  }
}
