package io.tidewater.jobs.changelog;

import static io.tidewater.operators.decode.SystemColumns.EPOCH;
import static io.tidewater.operators.decode.SystemColumns.OFFSET;
import static io.tidewater.operators.decode.SystemColumns.PARTITION;
import static io.tidewater.operators.decode.SystemColumns.SOURCE_CHANGE;
import static io.tidewater.operators.decode.SystemColumns.SOURCE_OP;
import static io.tidewater.operators.decode.SystemColumns.SOURCE_POSITION;
import static io.tidewater.operators.decode.SystemColumns.SOURCE_TABLE;
import static io.tidewater.operators.decode.SystemColumns.TOPIC;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.table.access.Outages;
import io.tidewater.jobs.table.access.TableAccess;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.ForwardingFormat;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.RecordFormat.Decoder;
import io.tidewater.sinks.TableScans;
import io.tidewater.streams.progress.ProgressKeys;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;

/**
 * Stops a rollup at a snapshot of a table that it has counted rows of. Nothing but the rows' key
 * could tell which of them are new, and only {@code dedupe-by} names that.
 *
 * @param events where the rows of earlier runs are; it is read when a snapshot row comes
 * @param topics those that the pipeline reads now
 */
public record RepeatedSnapshotGuard(
    RecordFormat format, TableAccess events, Schema columns, Set<String> topics, AddedColumns added)
    implements ForwardingFormat {
  /** Where a row has the columns that records have added. */
  public enum AddedColumns {
    AT_THE_END,
    BEFORE_TIDEWATERS
  }

  private static final List<String> READ =
      Stream.of(
              SOURCE_CHANGE,
              SOURCE_OP,
              SOURCE_POSITION,
              SOURCE_TABLE,
              TOPIC,
              PARTITION,
              EPOCH,
              OFFSET)
          .map(Column::name)
          .toList();

  /** Guards the format of the source topics, if the pipeline needs that. */
  public static RecordFormat around(
      RecordFormat format,
      Pipeline pipeline,
      TableAccess events,
      Schema columns,
      AddedColumns added) {
    return pipeline.target().kind().aggregatedColumns().copiesBy().contains(SOURCE_CHANGE.name())
        ? new RepeatedSnapshotGuard(
            format, events, columns, Set.copyOf(pipeline.source().topics()), added)
        : format;
  }

  @Override
  public Decoder newDecoder() {
    return new Guard(format.newDecoder());
  }

  /** One source table's share of a partition. */
  private record Log(String topic, int partition, String table) {}

  /** What has been counted of a log. */
  private static final class Counted {
    boolean isLookedUp;
    boolean isPastSnapshot;
    String position = "";
    long firstOffset = Long.MAX_VALUE;
    String firstRow = "";

    void add(boolean isSnapshot, String itsPosition, long offset, String id) {
      // An idle database gives two snapshots one position. Without a Kafka key to merge their rows
      // by, only the return of the first row shows the second.
      String row = id.contains("@") ? id.substring(0, id.indexOf('@')) : "";
      isPastSnapshot |=
          !isSnapshot
              || !(position.isEmpty() || position.equals(itsPosition))
              || (offset > firstOffset && !row.isEmpty() && row.equals(firstRow));
      position = itsPosition;
      if (offset < firstOffset) {
        firstOffset = offset;
        firstRow = row;
      }
    }
  }

  private final class Guard implements Decoder {
    private final Decoder decoder;
    private final Map<String, Integer> positions = new HashMap<>();
    private final Map<Log, Counted> logs = new HashMap<>();

    Guard(Decoder decoder) {
      this.decoder = decoder;
      READ.forEach(name -> positions.put(name, rowType().getFieldIndex(name)));
    }

    @Override
    public Decoded decode(KafkaRecord record) {
      Decoded decoded = decoder.decode(record);
      if (!(decoded instanceof Decoded.Row event)) {
        return decoded;
      }
      RowData row = event.row();
      Log log = new Log(record.topic(), record.partition(), text(row, SOURCE_TABLE));
      Counted counted = logs.computeIfAbsent(log, unused -> new Counted());
      if (isSnapshot(row) && !counted.isLookedUp) {
        try {
          counted.isLookedUp = events.with(table -> lookUp(table, log, record, counted));
        } catch (RuntimeException e) {
          Outages.rethrowIfLasting(e);
          return new Decoded.Wait("Table " + events + " cannot be read: " + e.getMessage());
        }
      }
      add(row, counted);
      return isSnapshot(row) && counted.isPastSnapshot
          ? new Decoded.Stop(
              "The record at offset %d of %s-%d is from a new snapshot of a table that this rollup has counted rows of, and they would count twice. Set rollup.dedupe-by to the table's primary key, with a new table.name and the same rollup.events-table."
                  .formatted(record.offset(), record.topic(), record.partition()))
          : decoded;
    }

    private boolean lookUp(Table table, Log log, KafkaRecord record, Counted counted) {
      new TableScans(table, columns, READ)
          .scan(
              Expressions.alwaysTrue(),
              row -> {
                String topic = text(row, TOPIC);
                String name = text(row, SOURCE_TABLE);
                if (topic.isEmpty()
                    || topic.startsWith(ProgressKeys.BACKFILL_TOPIC_PREFIX)
                    || !(name.isEmpty() || name.equals(log.table))) {
                  return;
                }
                if (!topic.equals(log.topic)) {
                  counted.isPastSnapshot |= !topics.contains(topic);
                } else if (row.getInt(at(row, EPOCH)) < record.epoch()) {
                  counted.isPastSnapshot = true;
                } else if (row.getInt(at(row, PARTITION)) == log.partition
                    && row.getInt(at(row, EPOCH)) == record.epoch()
                    && row.getLong(at(row, OFFSET)) < record.offset()) {
                  add(row, counted);
                }
              });
      return true;
    }

    private void add(RowData row, Counted counted) {
      counted.add(
          isSnapshot(row),
          text(row, SOURCE_POSITION),
          row.getLong(at(row, OFFSET)),
          text(row, SOURCE_CHANGE));
    }

    private boolean isSnapshot(RowData row) {
      return text(row, SOURCE_OP).equals("r");
    }

    private String text(RowData row, Column column) {
      return row.isNullAt(at(row, column)) ? "" : row.getString(at(row, column)).toString();
    }

    private int at(RowData row, Column column) {
      int shift = added == AddedColumns.AT_THE_END ? 0 : row.getArity() - columns.columns().size();
      return shift + positions.getOrDefault(column.name(), -1);
    }
  }
}
