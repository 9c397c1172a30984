package io.tidewater.operators.format.internal.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tidewater.operators.connect.ConnectJson;
import io.tidewater.operators.decode.ColumnType.Decimal;
import io.tidewater.operators.decode.ColumnType.Field;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.ColumnType.Struct;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.format.internal.envelope.RecordContent;
import io.tidewater.operators.format.internal.envelope.RecordContent.Delete;
import io.tidewater.operators.format.internal.envelope.RecordContent.Origin;
import io.tidewater.operators.format.internal.envelope.RecordContent.Write;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;

/** Records of a real connector. The files are not part of the project. */
class SamplesTest {
  private static final Path SAMPLES =
      Path.of(System.getenv().getOrDefault("TIDEWATER_DATA", "../../shared/data"), "debezium");

  @Test
  void positionsRiseFromTheSnapshotToTheLastChange() throws Exception {
    List<Origin> origins =
        read("mysql-products.jsonl").stream()
            .map(event -> event instanceof Write write ? write.origin() : ((Delete) event).origin())
            .toList();

    assertThat(origins).extracting(Origin::op).containsExactly("rrrrrrrrruuccuud".split("", 0));
    assertThat(origins.stream().map(Origin::position).toList()).isSorted();
    assertThat(origins.get(0))
        .isEqualTo(
            new Origin(
                "r", "a0.a3.c154..0", 1589355606100L, true, "inventory.products", "dbserver1"));
  }

  @Test
  void everyTypeOfMySqlHasAColumn() throws Exception {
    Write row = (Write) read("mysql-all-types.jsonl").get(0);

    assertThat(fields(row))
        .hasSize(78)
        .contains(
            new Field("_serial", new Decimal(38, 0)),
            new Field("_fixed", new Decimal(38, 3)),
            new Field("_datetime6", Simple.TIMESTAMP),
            new Field("_timestamp", Simple.TIMESTAMPTZ));
    assertThat(Changes.text(row.after()))
        .contains(
            "'_fixed':123456789876543212345678987654321.110,",
            "'_datetime6':'2023-03-23T14:30:05.123456',",
            "'_time':'10:13:23',");
  }

  @Test
  void eachRecordHasItsOwnSchema() throws Exception {
    assertThat(read("mysql-schema-changes.jsonl"))
        .flatMap(event -> fields((Write) event))
        .filteredOn(field -> field.name().equals("age"))
        .extracting(Field::type)
        .containsExactly(Simple.INT, Simple.LONG, Simple.INT, Simple.STRING);
  }

  private static List<Field> fields(Write write) {
    return ((Struct) Objects.requireNonNull(write.after().schema())).fields();
  }

  private static List<RecordContent> read(String file) throws Exception {
    assumeTrue(Files.isDirectory(SAMPLES), "Set TIDEWATER_DATA to the folder with debezium/.");
    Encoding.Reader encoding = new ConnectJson().newReader();
    DebeziumEnvelope changes = Changes.reader();
    List<RecordContent> events = new ArrayList<>();
    for (String line : Files.readAllLines(SAMPLES.resolve(file))) {
      events.add(changes.read(encoding.read(line.getBytes(UTF_8))));
    }
    return events;
  }
}
