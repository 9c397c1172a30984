package io.tidewater.sinks.internal.parquet;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.FieldMetrics;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesInput;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnDescriptor;
import org.apache.iceberg.shaded.org.apache.parquet.column.Encoding;
import org.apache.iceberg.shaded.org.apache.parquet.column.ParquetProperties;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.DictionaryPage;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.PageWriteStore;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.PageWriter;
import org.apache.iceberg.shaded.org.apache.parquet.column.statistics.SizeStatistics;
import org.apache.iceberg.shaded.org.apache.parquet.column.statistics.Statistics;
import org.apache.iceberg.shaded.org.apache.parquet.column.statistics.geospatial.GeospatialStatistics;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * A top-level column whose pages are encoded here. A row only adds its value in plain form. The
 * bounds and the dictionary's ids are found for a whole page at once.
 */
abstract sealed class PagedColumn permits WholeNumberColumn, FloatingColumn, BytesColumn {
  /** What version 1 of the format calls levels that take no bytes. */
  @SuppressWarnings("deprecation")
  private static final Encoding NO_LEVELS = Encoding.BIT_PACKED;

  /**
   * A column, and where it is.
   *
   * @param position in the rows
   */
  record Source(
      NestedField field, int position, ColumnDescriptor descriptor, ParquetProperties properties) {}

  final int position;
  final PlainBuffer values;

  private final Source source;
  private final int width;
  private final int pageBytes;
  private final int pageRows;
  private final BitSet nulls = new BitSet();
  private @Nullable PageWriter pages;
  private @Nullable ChunkDictionary dictionary;
  private int rows;
  private long finishedDictionaryBytes;
  private long bytesBesidePage;

  /** The width is that of a plain value, or {@link ChunkDictionary#ANY_WIDTH}. */
  PagedColumn(Source source, int width) {
    this.source = source;
    this.position = source.position;
    this.width = width;
    this.pageBytes = source.properties.getPageSizeThreshold();
    // Nulls take no bytes, and must not make a page endless.
    this.pageRows = Math.min(source.properties.getPageRowCountLimit(), pageBytes);
    this.values = new PlainBuffer((int) Math.min(Integer.MAX_VALUE, pageBytes * 9L / 8));
  }

  /** Adds the row's value, which is not null, to {@link #values}. */
  abstract void put(RowData row);

  /** Tells the statistics of the lowest and the highest of {@link #values}, which has some. */
  abstract void bound(Statistics<?> statistics);

  /** What Iceberg cannot learn from the footer. */
  Stream<FieldMetrics<?>> metrics(long rowsInFile) {
    return Stream.empty();
  }

  final void startChunk(PageWriteStore store) {
    pages = store.getPageWriter(source.descriptor);
    if (source.properties.isDictionaryEnabled(source.descriptor)) {
      dictionary = new ChunkDictionary(width, source.properties.getDictionaryPageSizeThreshold());
    }
  }

  final void add(RowData row) throws IOException {
    if (!row.isNullAt(position)) {
      put(row);
    } else if (source.field.isOptional()) {
      nulls.set(rows);
    } else {
      throw new IllegalArgumentException(
          "A row has a null in the required column " + source.field.name());
    }
    if (++rows >= pageRows || values.size() >= pageBytes) {
      writePage();
    }
  }

  /** The heap that the row group takes for this column, with the room that is still unused. */
  final long heldBytes() {
    return bytesBesidePage + values.array().length + rows / Byte.SIZE;
  }

  final void finishChunk() throws IOException {
    if (rows > 0) {
      writePage();
    }
    finishDictionary();
    values.release();
    pages = null;
    finishedDictionaryBytes = 0;
    bytesBesidePage = 0;
  }

  private void writePage() throws IOException {
    var type = source.descriptor.getPrimitiveType();
    int count = rows - nulls.cardinality();
    Statistics<?> statistics = Statistics.createStats(type);
    statistics.incrementNumNulls(rows - count);
    if (count > 0) {
      bound(statistics);
    }
    BytesInput ids = dictionary == null ? null : dictionary.encode(values, count);
    if (ids == null) {
      // Readers expect no ids after a plain page.
      finishDictionary();
    }
    long textBytes =
        width == ChunkDictionary.ANY_WIDTH ? values.size() - (long) Integer.BYTES * count : 0;
    PageWriter writer = Objects.requireNonNull(pages);
    writer.writePage(
        BytesInput.concat(levels(count), ids == null ? values.all() : ids),
        rows,
        rows,
        statistics,
        new SizeStatistics(type, textBytes, new ArrayList<>(), new ArrayList<>()),
        GeospatialStatistics.newBuilder(type).build(),
        NO_LEVELS,
        source.field.isOptional() ? Encoding.RLE : NO_LEVELS,
        ids == null ? Encoding.PLAIN : ChunkDictionary.ENCODING);
    values.clear();
    nulls.clear();
    rows = 0;
    bytesBesidePage =
        writer.getMemSize()
            + (dictionary == null ? finishedDictionaryBytes : dictionary.heldBytes());
  }

  private BytesInput levels(int count) {
    if (source.field.isRequired()) {
      return BytesInput.empty();
    }
    BytesInput runs;
    if (count == 0 || count == rows) {
      runs = HybridRuns.repeated(count == 0 ? 0 : 1, rows, 1);
    } else {
      int[] levels = new int[rows];
      Arrays.setAll(levels, row -> nulls.get(row) ? 0 : 1);
      runs = HybridRuns.of(levels, 1);
    }
    return BytesInput.concat(BytesInput.fromInt(Math.toIntExact(runs.size())), runs);
  }

  private void finishDictionary() throws IOException {
    DictionaryPage page = dictionary == null ? null : dictionary.page();
    dictionary = null;
    if (page != null) {
      Objects.requireNonNull(pages).writeDictionaryPage(page);
      finishedDictionaryBytes = page.getUncompressedSize();
    }
  }
}
