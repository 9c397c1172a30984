package io.tidewater.operators.format.internal.rows;

import static io.tidewater.operators.format.internal.rows.Fixtures.columns;
import static io.tidewater.operators.format.internal.rows.Fixtures.decoder;
import static io.tidewater.operators.format.internal.rows.Fixtures.json;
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
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.RecordFormat.Decoder;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.RowShape.DeleteWhen;
import io.tidewater.operators.decode.RowShape.Deletes;
import io.tidewater.operators.decode.RowShape.KeyFormat;
import io.tidewater.operators.decode.RowShape.UnknownFields;
import java.util.List;
import java.util.Set;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;

class LetterCaseTest {
  private static final Column ID = Column.of("id", Simple.INT);

  @Test
  void namesMatchInAnyCaseAtAnyDepth() {
    Decoder decoder =
        decoder(
            shape(
                UnknownFields.KEEP,
                lifted("city", Simple.STRING, "address", "city"),
                Column.of("items", new ListOf(struct(new Field("unitPrice", Simple.INT))))));
    assertThat(
            columns(
                decoder.decode(
                    record("{'Address':{'CITY':'a','Zip':1},'ITEMS':[{'unitprice':2}]}"))))
        .isEqualTo("a [(2)] {'Address':{'Zip':1}}");
  }

  @Test
  void twoSpellingsOfOneColumnContradictEachOther() {
    assertThat(reason(decoder(shape(UnknownFields.KEEP, ID)).decode(record("{'id':1,'ID':2}"))))
        .isEqualTo("ID: the field is given twice");
  }

  @Test
  void columnsThatDifferOnlyInCaseMatchExactly() {
    Decoder decoder = decoder(shape(UnknownFields.KEEP, ID, Column.of("ID", Simple.INT)));
    assertThat(columns(decoder.decode(record("{'ID':1,'Id':2}")))).isEqualTo("null 1 {'Id':2}");
  }

  @Test
  void theKeysOfAMapKeepTheirCase() {
    Decoder decoder =
        decoder(
            shape(
                UnknownFields.REJECT,
                Column.of("m", new MapOf(Simple.STRING, Simple.INT)),
                lifted("a", Simple.INT, "m", "a")));
    assertThat(columns(decoder.decode(record("{'M':{'a':1,'A':2}}")))).isEqualTo("{a=1 A=2} 1");
  }

  @Test
  void deletesAndKeysMatchInAnyCase() {
    Decoded delete = upsert(ID).decode(record(json("{'Id':7}"), json("{'OP':'d'}")));
    assertThat(row(delete).getRowKind()).isEqualTo(RowKind.DELETE);
    assertThat(columns(delete)).isEqualTo("7");
  }

  @Test
  void aDeleteNeverTakesAnotherColumnsFieldForItsKey() {
    Decoder decoder = upsert(ID, Column.of("ID", Simple.BOOLEAN));
    assertThat(columns(decoder.decode(record(json("{'ID':8,'id':7}"), json("{'op':'d','ID':8}")))))
        .isEqualTo("7 null");
  }

  private static Decoder upsert(Column... columns) {
    return decoder(
        new RowShape(
            List.of(columns),
            UnknownFields.IGNORE,
            "_kafka_timestamp",
            List.of("id"),
            List.of("_kafka_offset"),
            Set.of(),
            new Deletes(KeyFormat.JSON, new DeleteWhen(List.of("op"), "d"))));
  }
}
