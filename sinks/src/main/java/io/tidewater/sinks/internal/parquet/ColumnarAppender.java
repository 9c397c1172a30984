package io.tidewater.sinks.internal.parquet;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.FieldMetrics;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.MetricsModes.MetricsMode;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnDescriptor;
import org.apache.iceberg.shaded.org.apache.parquet.column.ParquetProperties;
import org.apache.iceberg.shaded.org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Writes Flink's rows to a Parquet file with the encodings and metrics that Iceberg's writer would
 * give it, but without its many calls and objects for each value.
 *
 * <p>Only the pages of top-level numbers, times, strings and binary values are encoded here. Other
 * columns, compression, checksums, page indexes, the footer and the metrics are the libraries'.
 */
public final class ColumnarAppender implements FileAppender<RowData> {
  /** Iceberg's name for a file's schema. */
  static final String MESSAGE = "table";

  private final OutputFile output;
  private final Schema columns;
  private final IntFunction<MetricsMode> metricsModes;
  private final MessageType type;
  private final ParquetProperties properties;
  private final int rowGroupBytes;
  private final PagedColumn[] paged;
  private final @Nullable LibraryColumns others;
  private final BytesInputCompressor compressor;

  private @Nullable ParquetFileWriter file;
  private @Nullable ColumnChunkPageWriteStore rowGroup;
  private long rowsInFile;
  private long rowsInGroup;
  private long nextLookAtOthers;
  private long pagedBytes;
  private long otherBytes;
  private long writtenBytes;
  private boolean hasPartOfRow;
  private boolean isClosed;

  /**
   * The file is created with its first row group.
   *
   * @param metricsModes by field id
   */
  public ColumnarAppender(
      OutputFile output,
      Schema columns,
      ColumnarSettings settings,
      IntFunction<MetricsMode> metricsModes) {
    this.output = output;
    this.columns = columns;
    this.metricsModes = metricsModes;
    this.type = ParquetSchemaUtil.convert(columns, MESSAGE);
    this.properties = settings.forColumns(columns, type);
    this.rowGroupBytes = settings.rowGroupBytes();

    List<PagedColumn> taken = new ArrayList<>();
    List<Integer> left = new ArrayList<>();
    for (int position = 0; position < columns.columns().size(); position++) {
      PagedColumn column = pagedAt(position);
      if (column != null) {
        taken.add(column);
      } else {
        left.add(position);
      }
    }
    this.paged = taken.toArray(PagedColumn[]::new);
    this.others = left.isEmpty() ? null : new LibraryColumns(columns, left, properties);
    this.compressor = settings.newCompressor();
  }

  @Override
  public void add(RowData row) {
    if (hasPartOfRow || isClosed) {
      throw new IllegalStateException(output.location() + " is closed, or a write to it failed");
    }
    hasPartOfRow = true;
    try {
      if (rowsInGroup == 0) {
        startRowGroup();
      }
      long held = 0;
      for (PagedColumn column : paged) {
        column.add(row);
        held += column.heldBytes();
      }
      pagedBytes = held;
      rowsInFile++;
      rowsInGroup++;
      if (others != null) {
        addTo(others, row);
      }
      if (pagedBytes + otherBytes >= rowGroupBytes) {
        finishRowGroup();
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Could not write " + output.location(), e);
    }
    hasPartOfRow = false;
  }

  /** Until the file is closed, this includes the heap that its last row group takes. */
  @Override
  public long length() {
    return writtenBytes + pagedBytes + otherBytes;
  }

  /** Fails if a write has failed, since the columns may then be out of step. */
  @Override
  public void close() throws IOException {
    if (isClosed) {
      return;
    }
    isClosed = true;
    try {
      if (hasPartOfRow) {
        throw new IOException("An earlier write to " + output.location() + " failed");
      }
      if (rowsInGroup > 0) {
        finishRowGroup();
      }
      if (file != null) {
        file.end(Map.of("iceberg.schema", SchemaParser.toJson(columns)));
        writtenBytes = file.getPos();
      }
    } finally {
      compressor.release();
      if (file != null) {
        file.close();
      }
    }
  }

  @Override
  public Metrics metrics() {
    if (file == null) {
      return new Metrics(0L, null, null, null, null);
    }
    ParquetMetadata footer = file.getFooter();
    Stream<FieldMetrics<?>> counted =
        Stream.concat(
            Arrays.stream(paged).flatMap(column -> column.metrics(rowsInFile)),
            others == null ? Stream.empty() : others.metrics());
    return ParquetUtil.footerMetrics(footer, counted, modesByNameInFooter());
  }

  @Override
  public List<Long> splitOffsets() {
    return file == null ? List.of() : ParquetUtil.getSplitOffsets(file.getFooter());
  }

  private @Nullable PagedColumn pagedAt(int position) {
    NestedField field = columns.columns().get(position);
    if (!field.type().isPrimitiveType()) {
      return null;
    }
    ColumnDescriptor descriptor =
        type.getColumnDescription(new String[] {type.getFieldName(position)});
    var source = new PagedColumn.Source(field, position, descriptor, properties);
    return switch (field.type().typeId()) {
      case STRING, BINARY -> new BytesColumn(source);
      case FLOAT, DOUBLE -> new FloatingColumn(source);
      default -> WholeNumberColumn.takes(field.type()) ? new WholeNumberColumn(source) : null;
    };
  }

  /** Looks at their size again when the row group may be half as far from full. */
  private void addTo(LibraryColumns library, RowData row) {
    library.add(row);
    if (rowsInGroup >= nextLookAtOthers) {
      otherBytes = library.heldBytes();
      long held = pagedBytes + otherBytes;
      long rowsThatFit = (rowGroupBytes - held) / (held / rowsInGroup + 1);
      nextLookAtOthers =
          rowsInGroup + Math.min(rowsThatFit / 2, properties.getMaxRowCountForPageSizeCheck());
    }
  }

  private void startRowGroup() {
    rowGroup =
        new ColumnChunkPageWriteStore(
            compressor,
            type,
            properties.getAllocator(),
            properties.getColumnIndexTruncateLength(),
            properties.getPageWriteChecksumEnabled());
    for (PagedColumn column : paged) {
      column.startChunk(rowGroup);
    }
    if (others != null) {
      others.startChunks(rowGroup);
    }
  }

  private void finishRowGroup() throws IOException {
    for (PagedColumn column : paged) {
      column.finishChunk();
    }
    if (others != null) {
      others.finishChunks();
    }
    if (file == null) {
      file =
          new ParquetFileWriter(
              new ParquetOutput(output),
              type,
              ParquetFileWriter.Mode.CREATE,
              rowGroupBytes,
              0,
              null,
              properties);
      file.start();
    }
    try (ColumnChunkPageWriteStore pages = Objects.requireNonNull(rowGroup)) {
      file.startBlock(rowsInGroup);
      pages.flushToFileWriter(file);
      file.endBlock();
    }
    rowGroup = null;
    rowsInGroup = 0;
    nextLookAtOthers = 0;
    pagedBytes = 0;
    otherBytes = 0;
    writtenBytes = file.getPos();
  }

  /** The footer's names are escaped, and a column that must have no bounds would be missed. */
  private MetricsConfig modesByNameInFooter() {
    Schema inFooter = ParquetSchemaUtil.convertAndPrune(type);
    Map<String, String> modes = new HashMap<>();
    inFooter
        .idToName()
        .forEach(
            (id, name) ->
                modes.put(
                    TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX + name,
                    metricsModes.apply(id).toString()));
    return MetricsConfig.from(modes, inFooter, null);
  }
}
