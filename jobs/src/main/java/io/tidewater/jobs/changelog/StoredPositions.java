package io.tidewater.jobs.changelog;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.table.access.Outages;
import io.tidewater.jobs.table.access.TableRef;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.debezium.EarlierPositions;
import io.tidewater.operators.format.internal.select.RecordMatcher;
import io.tidewater.operators.format.internal.select.Selection;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.TopicException;
import io.tidewater.operators.kafka.TopicReader;
import io.tidewater.operators.kafka.TopicReader.Span;
import io.tidewater.sinks.TableScans;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import io.tidewater.sinks.model.TombstoneTable;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.streams.internal.flow.ResumePoints;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.kafka.common.KafkaException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The log positions that a table's rows and tombstones have, and the last records that it took.
 * They stand in for a partition's memory where the progress has none.
 *
 * @param isMirror whether positions decide between the table's rows; if not, it is not searched
 */
public record StoredPositions(
    TableRef table, boolean isMirror, KafkaAccess kafka, Encoding values, Selection selection)
    implements EarlierPositions {
  private static final Logger LOG = LoggerFactory.getLogger(StoredPositions.class);

  /** Enough to show the servers that wrote last, and a delete whose tombstone is still to come. */
  private static final int LAST_RECORDS = 100;

  /** The first four are all that a tombstone has. */
  private static final List<String> READ =
      Stream.of(
              SystemColumns.TOPIC,
              SystemColumns.PARTITION,
              SystemColumns.OFFSET,
              SystemColumns.SOURCE_POSITION,
              SystemColumns.SOURCE_OP,
              SystemColumns.SOURCE_TIMESTAMP)
          .map(Column::name)
          .toList();

  private static final int OF_TOMBSTONES = 4;

  private record Kind(String topic, int partition, boolean isSnapshot) {}

  public static StoredPositions of(Pipeline pipeline, TableRef rowsTable, Encoding values) {
    return new StoredPositions(
        rowsTable,
        pipeline.target().rows().deletes() != null,
        pipeline.kafka(),
        values,
        pipeline.target().selection());
  }

  /** The greatest of the partitions' memories, as the source would pass it round. */
  public static String foremostMemory(Table table) {
    return ResumePoints.memoriesIn(TableProgress.of(table, TableProgress.LIVE)).values().stream()
        .flatMap(texts -> texts.values().stream())
        .max(Comparator.naturalOrder())
        .orElse("");
  }

  @Override
  public List<Stored> highest() throws UnavailableException {
    if (!isMirror) {
      return List.of();
    }
    Map<Kind, Stored> highest = new HashMap<>();
    Consumer<Stored> take =
        row ->
            highest.merge(
                new Kind(row.topic(), row.partition(), row.isSnapshot()),
                row,
                BinaryOperator.maxBy(Comparator.comparing(Stored::position)));
    try (OpenCatalog open = table.openCatalog()) {
      scan(table.loadFrom(open), READ, row -> take.accept(stored(row, timeOf(row), isRead(row))));
      // A tombstone has no commit time, so that of its partition's highest row stands in.
      Map<Kind, Stored> ofRows = Map.copyOf(highest);
      Table tombstones =
          Catalogs.find(open.catalog(), table.name() + TombstoneTable.SUFFIX).orElse(null);
      if (tombstones != null) {
        scan(
            tombstones,
            READ.subList(0, OF_TOMBSTONES),
            row -> {
              Stored before =
                  ofRows.get(new Kind(row.getString(0).toString(), partitionOf(row), false));
              take.accept(
                  stored(
                      row, before == null ? Decoded.NO_EVENT_TIME : before.committedAt(), false));
            });
      }
    } catch (RuntimeException e) {
      Outages.rethrowIfLasting(e);
      LOG.warn("Could not read the log positions of table {}", table, e);
      throw new UnavailableException("Table " + table + " cannot be read", e);
    }
    return List.copyOf(highest.values());
  }

  @Override
  public List<Read> before(KafkaRecord record) throws UnavailableException {
    if (record.offset() == 0) {
      return List.of();
    }
    Encoding.Reader reader = values.newReader();
    RecordMatcher matcher = selection.newMatcher(reader);
    List<Read> read = new ArrayList<>();
    for (KafkaRecord earlier : lastRecordsBefore(record)) {
      byte[] value = earlier.value();
      try {
        // A tombstone may be any table's, and the table has the deletes that were its own.
        boolean isOfOthers = value == null ? !selection.takesAll() : matcher.isOfOthers(earlier);
        read.add(
            new Read(
                earlier,
                value == null || isOfOthers ? null : reader.readValue(value, earlier),
                isOfOthers));
      } catch (BadValueException deadLetter) {
        // It says nothing of the order.
      }
    }
    return read;
  }

  private List<KafkaRecord> lastRecordsBefore(KafkaRecord record) throws UnavailableException {
    List<KafkaRecord> records = new ArrayList<>();
    try {
      TopicReader.read(
          kafka,
          record.topic(),
          (partition, held) ->
              partition == record.partition()
                  ? new Span(Math.max(held.from(), record.offset() - LAST_RECORDS), record.offset())
                  : new Span(held.to(), held.to()),
          fetched -> records.add(KafkaRecord.of(fetched, record.epoch(), null)));
    } catch (IOException | KafkaException | TopicException e) {
      throw new UnavailableException("Topic " + record.topic() + " cannot be read", e);
    }
    return records;
  }

  /** Passes on the rows that have a place in Kafka and a position, with just these columns. */
  private static void scan(Table table, List<String> names, Consumer<RowData> rows) {
    List<NestedField> columns = new ArrayList<>();
    for (String name : names) {
      NestedField column = table.schema().asStruct().field(name);
      if (column == null) {
        return;
      }
      columns.add(column);
    }
    new TableScans(table, new Schema(columns), names)
        .scan(
            Expressions.alwaysTrue(),
            row -> {
              if (IntStream.range(0, OF_TOMBSTONES).noneMatch(row::isNullAt)) {
                rows.accept(row);
              }
            });
  }

  private static Stored stored(RowData row, long committedAt, boolean isSnapshot) {
    return new Stored(
        row.getString(0).toString(),
        partitionOf(row),
        row.getLong(2),
        row.getString(3).toString(),
        committedAt,
        isSnapshot);
  }

  /** The tombstone table has a long where the table has an int. */
  private static int partitionOf(RowData row) {
    return ((Number) Objects.requireNonNull(((GenericRowData) row).getField(1))).intValue();
  }

  private static boolean isRead(RowData row) {
    return !row.isNullAt(4) && row.getString(4).toString().equals("r");
  }

  private static long timeOf(RowData row) {
    return row.isNullAt(5) ? Decoded.NO_EVENT_TIME : row.getTimestamp(5, 6).getMillisecond();
  }
}
