package io.tidewater.sinks.internal.parquet;

import static io.tidewater.sinks.internal.parquet.MixedRows.COLUMNS;
import static org.apache.iceberg.TableProperties.DEFAULT_WRITE_METRICS_MODE;
import static org.apache.iceberg.TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX;
import static org.apache.iceberg.TableProperties.PARQUET_COMPRESSION;
import static org.apache.iceberg.TableProperties.PARQUET_DICT_ENCODING_ENABLED_COLUMN_PREFIX;
import static org.apache.iceberg.TableProperties.PARQUET_DICT_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_ROW_LIMIT;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_CHECK_MIN_RECORD_COUNT;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.shaded.org.apache.parquet.filter2.predicate.FilterApi;
import org.apache.iceberg.shaded.org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.iceberg.shaded.org.apache.parquet.io.api.Binary;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares the own writer with Iceberg's. {@code -Dseed=N -Dseeds=1} replays one seed. */
class ColumnarAppenderTest {
  private static final Schema TEXTS = new Schema(optional(1, "text", Types.StringType.get()));

  @TempDir Path folder;

  static LongStream seeds() {
    long first = Long.getLong("seed", 1);
    return LongStream.range(first, first + Long.getLong("seeds", 3));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void readersSeeWhatIcebergsWriterWouldGiveThem(long seed) throws IOException {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    List<RowData> rows = MixedRows.of(1 + random.nextInt(1_500), random);
    Map<String, String> properties = someProperties(random);
    properties.put(PARQUET_PAGE_SIZE_BYTES, oneOf(random, "300", "2000", "1000000"));
    properties.put(PARQUET_DICT_SIZE_BYTES, oneOf(random, "100", "1000", "1000000"));
    properties.put(PARQUET_ROW_GROUP_SIZE_BYTES, oneOf(random, "40000", "100000", "10000000"));

    WrittenFile own = WrittenFile.byOwnWriter(folder.resolve("own"), COLUMNS, properties, rows);
    WrittenFile usual = WrittenFile.byIceberg(folder.resolve("usual"), COLUMNS, properties, rows);

    List<List<Object>> expected = usual.rows(COLUMNS, Expressions.alwaysTrue());
    assertThat(own.rows(COLUMNS, Expressions.alwaysTrue())).as("seed %d", seed).isEqualTo(expected);
    assertSameMetrics(own.metrics(), usual.metrics());
    for (int i = 0; i < 3; i++) {
      int position = random.nextInt(rows.size());
      assertFiltersFind(own, position, rows.get(position));
    }
  }

  /** Pages that end by their number of rows end at the same rows. */
  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void theFooterAndThePageIndexesAreTheSame(long seed) throws IOException {
    Random random = new Random(new SplittableRandom(-seed).nextLong());
    List<RowData> rows = MixedRows.of(1 + random.nextInt(800), random);
    Map<String, String> properties = someProperties(random);

    WrittenFile own = WrittenFile.byOwnWriter(folder.resolve("own"), COLUMNS, properties, rows);
    WrittenFile usual = WrittenFile.byIceberg(folder.resolve("usual"), COLUMNS, properties, rows);

    assertThat(own.description())
        .as("seed %d", seed)
        .containsExactlyElementsOf(usual.description());
    assertSameMetrics(own.metrics(), usual.metrics());
    assertThat(own.metrics().lowerBounds()).isEqualTo(usual.metrics().lowerBounds());
    assertThat(own.metrics().upperBounds()).isEqualTo(usual.metrics().upperBounds());
  }

  @Test
  void aFullDictionaryServesTheEarlierPagesAndTheNextRowGroupStartsAnother() throws IOException {
    List<String> texts =
        IntStream.range(0, 3_000)
            .mapToObj(i -> i % 1_500 < 1_000 ? "text " + i % 7 : "word " + i)
            .toList();
    WrittenFile file =
        writeTexts(
            texts,
            Map.of(
                PARQUET_COMPRESSION, "uncompressed",
                PARQUET_PAGE_ROW_LIMIT, "100",
                PARQUET_DICT_SIZE_BYTES, "500",
                PARQUET_ROW_GROUP_SIZE_BYTES, "9000"));

    assertThat(file.rowGroups())
        .map(group -> group.getColumns().get(0).getEncodingStats())
        .filteredOn(
            pages -> pages.hasDictionaryEncodedPages() && pages.hasNonDictionaryEncodedPages())
        .hasSize(2);
    assertThat(
            file.positions(
                FilterApi.eq(FilterApi.binaryColumn("text"), Binary.fromString("word 1234"))))
        .contains(1_234L)
        .hasSizeLessThan(texts.size() / 2);
  }

  @Test
  void aLargeDictionaryHasWideIds() throws IOException {
    List<String> texts = IntStream.range(0, 140_000).mapToObj(i -> "t" + i / 2).toList();
    WrittenFile file = writeTexts(texts, Map.of(PARQUET_COMPRESSION, "uncompressed"));

    assertThat(
            file.rowGroups()
                .get(0)
                .getColumns()
                .get(0)
                .getEncodingStats()
                .hasNonDictionaryEncodedPages())
        .isFalse();
  }

  @Test
  void valuesWithTheSameHashStayApartAndManyEndTheDictionary() {
    PlainBuffer values = new PlainBuffer(Integer.MAX_VALUE);
    ChunkDictionary dictionary = new ChunkDictionary(ChunkDictionary.ANY_WIDTH, 1 << 20);
    for (int i = 0; i < 100; i++) {
      putColliding(i % 2, values);
    }
    assertThat(ChunkDictionary.hash(values, 0, 16)).isEqualTo(ChunkDictionary.hash(values, 16, 16));
    assertThat(dictionary.encode(values, 100)).isNotNull();
    assertThat(dictionary.page().getDictionarySize()).isEqualTo(2);

    values.clear();
    IntStream.range(0, 1_000).forEach(i -> putColliding(i, values));
    assertThat(dictionary.encode(values, 1_000)).isNull();
    assertThat(dictionary.page().getDictionarySize()).isEqualTo(2);
  }

  @Test
  void hugeValuesAreWrittenOutAtOnce() throws IOException {
    int rowGroupBytes = 300_000;
    Path path = folder.resolve("own");
    Map<String, String> properties =
        Map.of(
            PARQUET_COMPRESSION, "uncompressed",
            PARQUET_PAGE_SIZE_BYTES, "10000",
            PARQUET_DICT_SIZE_BYTES, "10000",
            PARQUET_ROW_GROUP_SIZE_BYTES, Integer.toString(rowGroupBytes));
    try (ColumnarAppender appender = WrittenFile.ownWriter(path, TEXTS, properties)) {
      for (int row = 1; row <= 10; row++) {
        appender.add(GenericRowData.of(StringData.fromString(row + "x".repeat(100_000))));
        long held = appender.length() - path.toFile().length();
        assertThat(held).isLessThan(rowGroupBytes);
        assertThat(appender.length()).isBetween(row * 100_000L, row * 101_000L);
      }
    }
  }

  @Test
  void aFileWithHalfOfARowIsNeverFinished() {
    Schema columns =
        new Schema(
            required(1, "id", Types.LongType.get()),
            optional(2, "amount", Types.DecimalType.of(10, 2)));
    ColumnarAppender appender = WrittenFile.ownWriter(folder.resolve("own"), columns, Map.of());

    assertThatThrownBy(
            () -> appender.add(GenericRowData.of(1L, DecimalData.fromUnscaledLong(1, 10, 3))))
        .hasMessage("Cannot write a decimal(10,3) to a column of decimal(10,2)");
    assertThatThrownBy(() -> appender.add(GenericRowData.of(2L, null)))
        .hasMessageContaining("failed");
    assertThatThrownBy(appender::close).hasMessageContaining("failed");
  }

  @ParameterizedTest
  @CsvSource({
    "write.parquet.bloom-filter-enabled.column.text, true",
    "write.parquet.stats-enabled.column.text, false",
    "write.parquet.page-version, v2",
    "write.parquet.row-group-size-track-uncompressed, true",
    "write.parquet.compression-codec, zip",
    "write.parquet.page-size-bytes, 0",
    "parquet.enable.dictionary, false"
  })
  void otherPropertiesAreLeftToIceberg(String property, String value) {
    assertThat(ColumnarSettings.of(TEXTS, Map.of(property, value))).isEmpty();
  }

  /** Also checks that the file has them. */
  private WrittenFile writeTexts(List<String> texts, Map<String, String> properties)
      throws IOException {
    List<RowData> rows =
        texts.stream()
            .<RowData>map(text -> GenericRowData.of(StringData.fromString(text)))
            .toList();
    WrittenFile file = WrittenFile.byOwnWriter(folder.resolve("own"), TEXTS, properties, rows);
    assertThat(file.rows(TEXTS, Expressions.alwaysTrue()))
        .isEqualTo(texts.stream().map(List::of).toList());
    return file;
  }

  /** Twelve bytes, whose last eight undo what the first four do to the hash. */
  private static void putColliding(int number, PlainBuffer values) {
    long first = (long) number << Integer.SIZE | 12;
    values.put(first, Long.BYTES);
    values.put(ChunkDictionary.mix(first), Long.BYTES);
  }

  private static Map<String, String> someProperties(Random random) {
    Map<String, String> properties = new HashMap<>();
    properties.put(
        PARQUET_COMPRESSION, oneOf(random, "zstd", "ZSTD", "uncompressed", "snappy", "gzip"));
    properties.put(PARQUET_PAGE_ROW_LIMIT, oneOf(random, "33", "64", "600", "20000"));
    properties.put(PARQUET_ROW_GROUP_CHECK_MIN_RECORD_COUNT, "1");
    properties.put(PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT, "4");
    properties.put(
        DEFAULT_WRITE_METRICS_MODE, oneOf(random, "truncate(16)", "truncate(2)", "full"));
    for (String column : List.of("text", "wide", "2nd name", "in struct.a.b", "any")) {
      if (random.nextBoolean()) {
        properties.put(
            METRICS_MODE_COLUMN_CONF_PREFIX + column, oneOf(random, "none", "counts", "full"));
      }
      if (random.nextInt(4) == 0) {
        properties.put(PARQUET_DICT_ENCODING_ENABLED_COLUMN_PREFIX + column, "false");
      }
    }
    return properties;
  }

  private static String oneOf(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private static void assertSameMetrics(Metrics own, Metrics usual) {
    assertThat(own.recordCount()).isEqualTo(usual.recordCount());
    assertThat(own.columnSizes().keySet()).isEqualTo(usual.columnSizes().keySet());
    assertThat(own.valueCounts()).isEqualTo(usual.valueCounts());
    assertThat(own.nullValueCounts()).isEqualTo(usual.nullValueCounts());
    assertThat(own.nanValueCounts()).isEqualTo(usual.nanValueCounts());
    assertThat(own.avgValueSizes()).isEqualTo(usual.avgValueSizes());
    assertThat(withoutUuid(own.lowerBounds())).isEqualTo(withoutUuid(usual.lowerBounds()));
    assertThat(withoutUuid(own.upperBounds())).isEqualTo(withoutUuid(usual.upperBounds()));
  }

  /**
   * Parquet orders UUIDs as unsigned bytes. Iceberg's writer then joins the row groups' bounds as
   * signed numbers, so its result depends on where they end.
   */
  private static Map<Integer, ByteBuffer> withoutUuid(Map<Integer, ByteBuffer> bounds) {
    Map<Integer, ByteBuffer> others = new HashMap<>(bounds);
    others.remove(COLUMNS.findField("uuid").fieldId());
    return others;
  }

  private static void assertFiltersFind(WrittenFile file, long position, RowData row)
      throws IOException {
    long id = row.getLong(0);
    String text = row.isNullAt(1) ? null : row.getString(1).toString();
    Integer small = row.isNullAt(3) ? null : row.getInt(3);
    Double wide = row.isNullAt(5) ? null : row.getDouble(5);

    var inPages =
        Stream.<FilterPredicate>of(
            FilterApi.eq(FilterApi.longColumn("id"), id),
            FilterApi.eq(
                FilterApi.binaryColumn("text"), text == null ? null : Binary.fromString(text)),
            FilterApi.eq(FilterApi.intColumn("small"), small),
            FilterApi.eq(FilterApi.doubleColumn("wide"), wide));
    assertThat(file.positions(inPages.reduce(FilterApi::and).orElseThrow())).contains(position);

    var inRowGroups =
        Expressions.and(
            Expressions.equal("id", id),
            text == null ? Expressions.isNull("text") : Expressions.equal("text", text));
    assertThat(file.rows(COLUMNS.select("id", "text"), inRowGroups))
        .contains(Arrays.asList(id, text));
  }
}
