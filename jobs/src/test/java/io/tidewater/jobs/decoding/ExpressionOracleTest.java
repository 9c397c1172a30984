package io.tidewater.jobs.decoding;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.decoding.RandomExpressions.Sort;
import io.tidewater.jobs.pipeline.yaml.PipelineTexts;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.runtime.typeutils.ExternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.CollectionUtil;
import org.assertj.core.api.SoftAssertions;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Random expressions give, through the whole decoding, what a Flink SQL job gives. */
@Tag("slow")
class ExpressionOracleTest {
  private static final int EXPRESSIONS = Integer.getInteger("expressions", 90);
  private static final int ROWS = 60;
  private static final List<Sort> SORTS = List.of(Sort.values());
  private static final String COLUMNS =
      "id: int, b: boolean, n: int, l: long, d: 'decimal(6,2)', e: 'decimal(20,5)', f: double, s: string, at: timestamptz, local: timestamp,"
          + " home: 'struct<city: string, zip: int>', tags: list<string>, m: 'map<string,int>'";
  private static final String[] NAMES = {
    "id", "b", "n", "l", "d", "e", "f", "s", "at", "local", "home", "tags", "m"
  };
  private static final List<String> TEXTS =
      List.of("", "a", "Bc", " ab ", "12", "naïve ax", "日本a語");

  private record Computed(Sort sort, String sql) {}

  private final long seed = Long.getLong("seed", 16);
  private final Random random = new Random(seed);

  @TempDir Path directory;

  @Test
  void computedColumnsAndFiltersAgreeWithFlinkSql() throws Exception {
    List<Computed> computed =
        IntStream.range(0, EXPRESSIONS)
            .mapToObj(i -> SORTS.get(i % SORTS.size()))
            .map(sort -> new Computed(sort, RandomExpressions.of(sort, 3, random)))
            .toList();
    List<Row> rows = IntStream.range(0, ROWS).mapToObj(this::randomRow).toList();
    StringJoiner columns = new StringJoiner(", ", "columns: {", "}").add(COLUMNS);
    for (int i = 0; i < EXPRESSIONS; i++) {
      columns.add(
          "c%s: {type: '%s', expr: \"%s\"}"
              .formatted(i, computed.get(i).sort.column, computed.get(i).sql));
    }
    SampleDecoder decoder = decoder(columns.toString());
    List<Row> expected = query(computed, rows);

    SoftAssertions softly = new SoftAssertions();
    List<RowData> decoded = new ArrayList<>();
    for (Row row : rows) {
      Decoded outcome = decoder.decode(record(row));
      assertThat(outcome).as("seed %s, %s", seed, row).isInstanceOf(Decoded.Row.class);
      decoded.add(((Decoded.Row) outcome).row());
    }
    for (int i = 0; i < EXPRESSIONS; i++) {
      int column = i;
      Computed each = computed.get(i);
      List<@Nullable Object> wanted =
          expected.stream().<@Nullable Object>map(row -> row.getField(column + 1)).toList();
      softly
          .assertThat(
              decoded.stream()
                  .map(row -> external(((GenericRowData) row).getField(NAMES.length + column)))
                  .toList())
          .as("seed %s, %s", seed, each.sql)
          .isEqualTo(wanted);
      if (each.sort == Sort.B) {
        SampleDecoder filter = decoder("columns: {" + COLUMNS + "}", "where: \"" + each.sql + "\"");
        softly
            .assertThat(
                rows.stream()
                    .map(row -> filter.decode(record(row)) instanceof Decoded.Row)
                    .toList())
            .as("seed %s, where %s", seed, each.sql)
            .isEqualTo(wanted.stream().map(Boolean.TRUE::equals).toList());
      }
    }
    softly.assertAll();
  }

  private SampleDecoder decoder(String... blocks) {
    Stream<String> ingest =
        Stream.of("job: ingest", "upsert:", "event-time: {column: _kafka_timestamp}");
    return new SampleDecoder(
        PipelineTexts.read(
            directory,
            PipelineTexts.with(Stream.concat(ingest, Stream.of(blocks)).toArray(String[]::new))));
  }

  private static List<Row> query(List<Computed> computed, List<Row> rows) throws Exception {
    StreamExecutionEnvironment flink = StreamExecutionEnvironment.createLocalEnvironment(1);
    StreamTableEnvironment tables = StreamTableEnvironment.create(flink);
    tables.getConfig().setLocalTimeZone(ZoneOffset.UTC);
    DataType type =
        DataTypes.ROW(
            DataTypes.INT(),
            DataTypes.BOOLEAN(),
            DataTypes.INT(),
            DataTypes.BIGINT(),
            DataTypes.DECIMAL(6, 2),
            DataTypes.DECIMAL(20, 5),
            DataTypes.DOUBLE(),
            DataTypes.STRING(),
            DataTypes.TIMESTAMP_LTZ(6),
            DataTypes.TIMESTAMP(6),
            DataTypes.ROW(
                DataTypes.FIELD("city", DataTypes.STRING()),
                DataTypes.FIELD("zip", DataTypes.INT())),
            DataTypes.ARRAY(DataTypes.STRING()),
            DataTypes.MAP(DataTypes.STRING(), DataTypes.INT()));
    tables.createTemporaryView(
        "t",
        tables
            .fromDataStream(flink.fromData(rows, ExternalTypeInfo.<Row>of(type)))
            .as(NAMES[0], Arrays.copyOfRange(NAMES, 1, NAMES.length)));
    // Flink's optimizer fails if it finds that a column cannot be null after all.
    String select =
        computed.stream()
            .map(
                each ->
                    "CASE WHEN id >= 0 THEN CAST(" + each.sql + " AS " + each.sort.sql + ") END")
            .collect(Collectors.joining(", "));
    try (CloseableIterator<Row> results =
        tables.executeSql("SELECT id, " + select + " FROM t").collect()) {
      return CollectionUtil.iteratorToList(results);
    }
  }

  private Row randomRow(int id) {
    Instant time =
        Instant.parse("2020-02-28T00:00:00Z")
            .plus(random.nextLong(400_000_000_000L), ChronoUnit.MICROS);
    return Row.of(
        id,
        orNull(random.nextBoolean()),
        orNull(random.nextInt(-5, 50)),
        orNull(random.nextLong(-100_000, 100_000)),
        orNull(BigDecimal.valueOf(random.nextInt(-999, 999), 2)),
        orNull(BigDecimal.valueOf(random.nextLong(-99_999_999, 99_999_999), 5)),
        orNull(random.nextGaussian()),
        text(),
        orNull(time),
        orNull(LocalDateTime.ofInstant(time, ZoneOffset.ofHours(random.nextInt(-2, 3)))),
        orNull(Row.of(text(), orNull(random.nextInt(9)))),
        orNull(Stream.generate(this::text).limit(random.nextInt(3)).toArray(String[]::new)),
        orNull(Map.of(random.nextBoolean() ? "k" : "other", random.nextInt(9))));
  }

  private @Nullable String text() {
    return orNull(TEXTS.get(random.nextInt(TEXTS.size())));
  }

  private <T> @Nullable T orNull(T value) {
    return random.nextInt(6) == 0 ? null : value;
  }

  private static KafkaRecord record(Row row) {
    return TestPartition.record(0, null, json(row, NAMES));
  }

  private static String json(Row row, String... names) {
    return IntStream.range(0, names.length)
        .mapToObj(i -> "'" + names[i] + "':" + json(row.getField(i)))
        .collect(Collectors.joining(",", "{", "}"));
  }

  private static String json(@Nullable Object value) {
    if (value instanceof Row home) {
      return json(home, "city", "zip");
    } else if (value instanceof String[] tags) {
      return Stream.of(tags).map(ExpressionOracleTest::json).toList().toString();
    } else if (value instanceof Map<?, ?> map) {
      return map.toString().replaceAll("(\\w+)=", "'$1':");
    }
    return value instanceof String || value instanceof Temporal
        ? "'" + value + "'"
        : String.valueOf(value);
  }

  private static @Nullable Object external(@Nullable Object value) {
    if (value instanceof DecimalData decimal) {
      return decimal.toBigDecimal();
    } else if (value instanceof TimestampData time) {
      return time.toInstant();
    }
    return value instanceof StringData ? value.toString() : value;
  }
}
