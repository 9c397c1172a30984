package io.tidewater.operators.decode;

import static io.tidewater.operators.decode.ColumnType.Simple.DOUBLE;
import static io.tidewater.operators.decode.ColumnType.Simple.STRING;
import static io.tidewater.operators.decode.ColumnType.Simple.TIMESTAMPTZ;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.tidewater.operators.decode.RowShape.Deletes;
import io.tidewater.operators.decode.RowShape.KeyFormat;
import io.tidewater.operators.decode.RowShape.UnknownFields;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class RowShapeBuilderTest {
  private static final List<Column> COLUMNS =
      List.of(Column.of("id", STRING), Column.of("price", DOUBLE), Column.of("at", TIMESTAMPTZ));

  @Test
  void appendsByKafkasTimestampUnlessToldOtherwise() {
    assertThat(columns().build())
        .isEqualTo(
            new RowShape(
                COLUMNS,
                UnknownFields.IGNORE,
                "_kafka_timestamp",
                List.of(),
                List.of(),
                Set.of("price"),
                null));
  }

  @Test
  void aKeyIsOrderedByTheEventTimeAndTakesDeletes() {
    RowShape shape = columns().eventTime("at").key("id").build();
    assertThat(shape.orderBy()).containsExactly("at");
    assertThat(shape.deletes()).isEqualTo(new Deletes(KeyFormat.STRING, null));
    assertThat(columns().key("id", "at").deleteWhen("op", "d").build().deletes())
        .isEqualTo(new Deletes(KeyFormat.JSON, new RowShape.DeleteWhen(List.of("op"), "d")));
  }

  @Test
  void refusesMistakesWithTheirCause() {
    assertRefused(shape -> RowShape.builder(), "at least one column");
    assertRefused(shape -> shape.column("ID", STRING), "ID is declared twice");
    assertRefused(shape -> shape.column("_kafka_topic", STRING), "do not declare it");
    assertRefused(shape -> shape.eventTime("id"), "id, which is not a timestamp");
    assertRefused(shape -> shape.key("di"), "key names di, but the columns are [id, price, at]");
    assertRefused(shape -> shape.key("id", "id"), "a column twice");
    assertRefused(shape -> shape.key("price"), "price, which is not exact");
    assertRefused(shape -> shape.orderBy("at"), "need a key");
    assertRefused(shape -> shape.deleteWhen("op", "d"), "need a key");
    assertRefused(shape -> shape.key("id", "at").keyFormat(KeyFormat.STRING), "plain text");
    assertRefused(
        shape -> shape.column("tags", new ColumnType.ListOf(STRING)).key("id").orderBy("tags"),
        "orderBy names tags, which is a struct, a list or a map");
  }

  private static void assertRefused(UnaryOperator<RowShapeBuilder> mistake, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> mistake.apply(columns()).build())
        .withMessageContaining(message);
  }

  private static RowShapeBuilder columns() {
    return RowShape.builder()
        .column("id", STRING)
        .requiredColumn("price", DOUBLE)
        .column("at", TIMESTAMPTZ);
  }
}
