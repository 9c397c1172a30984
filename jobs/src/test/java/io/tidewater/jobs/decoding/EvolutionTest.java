package io.tidewater.jobs.decoding;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What records do to a table's columns, without a broker or Flink. */
class EvolutionTest {
  private static final String ADDING =
      """
      name: orders
      job: upsert
      source: {topics: [orders], format: %s}
      columns: {id: int, %s}
      unknown-fields: add
      event-time: {column: _kafka_timestamp}
      upsert: {key: id}
      table: {name: shop.orders}
      """;

  @TempDir Path directory;

  @Test
  void newFieldsBecomeColumnsAndASmallKeyIsWidened() throws IOException {
    SampleDecoder preview = preview("json", "");

    assertThat(
            columns(
                preview,
                "{'id': 1, 'none': null, 'empty': [], 'at': {'x': 1, 'tags': [{'t': 'a'}]}}"))
        .isEqualTo("id int, at struct<x long, tags list<struct<t string>>>");
    assertThat(
            columns(
                preview,
                "{'id': 3000000000, 'AT': {'y': [1, 1.5], 'tags': [{'u': true}]}, 'big': 9223372036854775808}"))
        .isEqualTo(
            "id long, at struct<x long, tags list<struct<t string, u boolean>>, y list<double>>, big decimal(38, 0)");
  }

  @Test
  void aDeadLetterAddsNothing() throws IOException {
    SampleDecoder preview = preview("json", "n: long");

    assertThat(reason(preview, "{'id': 1, 'n': 1.5}")).contains("n:", "long", "double");
    assertThat(reason(preview, "{'id': 1, 'n': 'n/a'}")).contains("n:", "long", "string");
    assertThat(reason(preview, "{'id': 1, 'other': 1, 'n': {'a': 1}}")).contains("n:");
    assertThat(reason(preview, "{'keyless': 1}")).contains("id");
    assertThat(columns(preview, "{'id': 1, 'n': 2.0}")).isEqualTo("id int, n long");
  }

  @Test
  void addedColumnsAreCapped() throws IOException {
    SampleDecoder preview = preview("json", "", "max-added-columns: 2");
    columns(preview, "{'id': 1, 'a': 1}");

    assertThat(reason(preview, "{'id': 1, 's': {'b': 1, 'c': 1}}"))
        .contains("max-added-columns (2)");
    assertThat(columns(preview, "{'id': 1, 'b': 1}")).isEqualTo("id int, a long, b long");
    assertThat(reason(preview, "{'id': 1, 'c': 1}")).contains("column c", "max-added-columns");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'_kafka_offset': 1",
        "'_pos': 1",
        "'': 1",
        "'s': {' ': 1}",
        "'a': 1, 'A': 1",
        "'a.b': 1, 'a': {'b': 1}",
        "'city': 'x'"
      })
  void aNameThatNoColumnCanHaveIsADeadLetter(String fields) throws IOException {
    SampleDecoder preview = preview("json", "city: {type: string, from: address.city}");

    assertThat(reason(preview, "{'id': 1, " + fields + "}")).isNotBlank();
    assertThat(columns(preview, "{'id': 1}")).isEqualTo("id int, city string");
  }

  @Test
  void aPrivateFieldNeverBecomesAColumnInClear() throws IOException {
    SampleDecoder preview =
        preview(
            "json",
            "mail: {type: string, from: user.mail}",
            "privacy: {tokenize: [mail], drop: [ssn, user.pin]}");

    assertThat(
            columns(
                preview,
                "{'id': 1, 'user.pin': 1, 'SSN': 'x', 'user': {'mail': 'x', 'pin': 1, 'age': 3}}"))
        .isEqualTo("id int, mail string, user struct<age long>");
    assertThat(columns(preview, "{'id': 1, 'user': {'Mail': 'x', 'pin': 1, 'size': 3}}"))
        .isEqualTo("id int, mail string, user struct<age long, size long>");
  }

  @Test
  void aSchemaWidensAColumnOrIsReadIntoIt() throws IOException {
    SampleDecoder preview = preview("debezium-json", "");

    assertThat(columns(preview, change("c", "int32", "1"))).isEqualTo("id int, n int");
    assertThat(columns(preview, change("u", "int64", "1"))).isEqualTo("id int, n long");
    assertThat(columns(preview, change("u", "int16", "1"))).isEqualTo("id int, n long");
    assertThat(columns(preview, change("u", "string", "'x'"))).isEqualTo("id int, n long");
    assertThat(decode(preview, change("d", "string", "'1'")))
        .isInstanceOfSatisfying(
            Decoded.Row.class, row -> assertThat(row.row().getRowKind()).isEqualTo(RowKind.DELETE));
  }

  @Test
  void anyRecordGivesARowOrADeadLetter() throws IOException {
    long seed = Long.getLong("seed", new Random().nextLong());
    System.out.println("EvolutionTest: -Dseed=" + seed);
    Random random = new Random(seed);
    int rows = 0;
    for (int table = 0; table < 10; table++) {
      SampleDecoder preview = preview("json", "");
      for (int i = 0; i < 60; i++) {
        String record = "{'id': 1, " + randomField(random, 0) + "}";
        Decoded decoded = decode(preview, record);
        assertThat(decoded).as(record).isInstanceOfAny(Decoded.Row.class, Decoded.Dead.class);
        rows += decoded instanceof Decoded.Row ? 1 : 0;
      }
    }
    assertThat(rows).isGreaterThan(30);
  }

  private static String randomField(Random random, int depth) {
    List<String> names =
        List.of(
            "a", "A", "b", "a.b", "element", "value", "a.element", "é", "a b", "_file", "c", "d");
    return "'" + names.get(random.nextInt(names.size())) + "': " + randomValue(random, depth);
  }

  private static String randomValue(Random random, int depth) {
    List<String> scalars =
        List.of("1", "1.5", "'x'", "null", "true", "{}", "[]", "99999999999999999999");
    return switch (depth > 2 ? 0 : random.nextInt(4)) {
      case 2 -> "[" + randomValue(random, depth + 1) + ", " + randomValue(random, depth + 1) + "]";
      case 3 -> "{" + randomField(random, depth + 1) + "}";
      default -> scalars.get(random.nextInt(scalars.size()));
    };
  }

  private static String change(String op, String type, String value) {
    String side = op.equals("d") ? "before" : "after";
    return """
        {'schema': {'type': 'struct', 'fields': [
          {'field': '%s', 'type': 'struct', 'fields': [{'field': 'id', 'type': 'int32'}, {'field': 'n', 'type': '%s'}]},
          {'field': 'source', 'type': 'struct', 'fields': [{'field': 'lsn', 'type': 'int64'}]},
          {'field': 'op', 'type': 'string'}]},
         'payload': {'%s': {'id': 1, 'n': %s}, 'source': {'lsn': 1}, 'op': '%s'}}
        """
        .formatted(side, type, side, value, op);
  }

  private SampleDecoder preview(String format, String columns, String... more) throws IOException {
    Path file =
        Files.writeString(
            directory.resolve("pipeline.yaml"),
            ADDING.formatted(format, columns) + String.join("\n", more));
    return new SampleDecoder(
        PipelineFile.read(file, Map.of("TIDEWATER_SECRET", "a secret that is long enough")));
  }

  private static Decoded decode(SampleDecoder preview, String record) {
    return preview.decode(
        new KafkaRecord("orders", 0, 0, 0, 1, null, record.replace('\'', '"').getBytes(UTF_8)));
  }

  private static String reason(SampleDecoder preview, String record) {
    Decoded decoded = decode(preview, record);
    assertThat(decoded).isInstanceOf(Decoded.Dead.class);
    return ((Decoded.Dead) decoded).reason();
  }

  private static String columns(SampleDecoder preview, String record) {
    Decoded decoded = decode(preview, record);
    assertThat(decoded).isInstanceOf(Decoded.Row.class);
    return preview.schemaOf((Decoded.Row) decoded).columns().stream()
        .filter(column -> !column.name().startsWith("_"))
        .map(
            column ->
                column.name()
                    + " "
                    + column.type().toString().replaceAll("\\d+: (\\w+): optional", "$1"))
        .collect(joining(", "));
  }
}
