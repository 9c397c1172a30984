package io.tidewater.jobs.backfill;

import io.tidewater.jobs.health.ConsumerLag;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.sidetopics.OwnRecords;
import io.tidewater.jobs.table.columns.RowColumns;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.kafka.TopicReader;
import io.tidewater.operators.kafka.TopicReader.Span;
import io.tidewater.operators.kafka.Topics;
import io.tidewater.operators.source.SideTopicScan;
import io.tidewater.sinks.TableScans;
import io.tidewater.sinks.model.TableColumns;
import io.tidewater.sinks.progress.TopicPosition;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** The rows that a pipeline's table has, and those that its jobs have yet to bring from Kafka. */
public final class PipelineRows implements RepeatSearch.KnownRows {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  /** In milliseconds. A bound beyond this would overflow in a column of nanoseconds. */
  private static final long END_OF_NANOS = Long.MAX_VALUE / 1_000_000 - 1;

  private final PipelineProgress progress;
  private final Pipeline pipeline;
  private final RowColumns columns;
  private final RecordFormat format;

  /** The earliest event time that is still to come, once Kafka has been read. */
  private @Nullable Long earliestUnread;

  /** The format must leave the table's columns as they are. */
  public PipelineRows(PipelineProgress progress, RowColumns columns, RecordFormat format) {
    this.progress = progress;
    this.pipeline = progress.pipeline();
    this.columns = columns;
    this.format = format;
  }

  @Override
  public void scan(long first, long last, RepeatSearch.Visitor visitor) throws IOException {
    scanTable(first, last, visitor);
    if (earliestUnread == null || earliestUnread <= last) {
      long[] earliest = {Long.MAX_VALUE};
      RepeatSearch.Visitor noting =
          (row, time) -> {
            earliest[0] = Math.min(earliest[0], time);
            visitor.visit(row, time);
          };
      scanUnread(noting);
      scanHeld(noting);
      earliestUnread = earliest[0];
    }
  }

  private void scanTable(long first, long last, RepeatSearch.Visitor visitor) {
    Table table = Objects.requireNonNull(progress.rowsTable());
    String name = columns.shape().eventTime();
    NestedField time = columns.schema().asStruct().field(name);
    int position = columns.schema().columns().indexOf(time);
    int precision = time.type().typeId() == Type.TypeID.TIMESTAMP_NANO ? 9 : 6;
    List<String> wanted = new ArrayList<>(List.of(name));
    columns.shape().columns().stream()
        .filter(column -> !column.type().isNested())
        .forEach(column -> wanted.add(column.name()));
    int id = TableColumns.of(table, columns.schema()).known().asStruct().field(name).fieldId();
    String stored = table.schema().findColumnName(id);
    Expression filter =
        first < -END_OF_NANOS || last > END_OF_NANOS
            ? Expressions.alwaysTrue()
            : Expressions.and(
                Expressions.greaterThanOrEqual(stored, first * 1000),
                Expressions.lessThan(stored, (last + 1) * 1000));
    new TableScans(table, columns.schema(), wanted)
        .scan(
            filter,
            row ->
                visitor.visit(
                    row,
                    row.isNullAt(position)
                        ? Decoded.NO_EVENT_TIME
                        : row.getTimestamp(position, precision).getMillisecond()));
  }

  /** Records before {@code source.start} are never read, and so are the backfill's to load. */
  private void scanUnread(RepeatSearch.Visitor visitor) throws IOException {
    Map<String, Long> starts = new HashMap<>();
    try {
      ConsumerLag.ask(pipeline, progress.live(), pipeline.kafka(), PATIENCE)
          .partitions()
          .forEach(partition -> starts.put(partition.partition(), partition.next()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Cancelled while asking Kafka");
    }
    RecordFormat.Decoder decoder = format.newDecoder();
    for (String topic : pipeline.source().topics()) {
      TopicReader.read(
          pipeline.kafka(),
          topic,
          (number, held) ->
              new Span(
                  Math.max(held.from(), starts.getOrDefault(topic + "-" + number, 0L)), held.to()),
          record -> {
            Decoded decoded = decoder.decode(KafkaRecord.of(record, 0, null));
            if (decoded instanceof Decoded.Wait wait) {
              throw new IOException(wait.reason());
            }
            decoded.rows().forEach(row -> visitor.visit(row.row(), row.eventTime()));
          });
    }
  }

  /** A rollup's held events are in its events table already. */
  private void scanHeld(RepeatSearch.Visitor visitor) throws IOException {
    if (pipeline.target().isAggregated() || progress.ofRepair().backlog() == 0) {
      return;
    }
    String topic = pipeline.late().topic();
    TopicPosition read = progress.repair().topics().get(topic);
    Map<Integer, Long> offsets = read == null ? Map.of() : read.offsets();
    Map<Integer, Span> unread = new HashMap<>();
    try (Topics topics = new Topics(pipeline.kafka())) {
      for (int number = topics.partitions(topic) - 1; number >= 0; number--) {
        unread.put(number, new Span(offsets.getOrDefault(number, 0L), Long.MAX_VALUE));
      }
    }
    new SideTopicScan(pipeline.kafka(), topic, format, OwnRecords.of(progress), true)
        .read(unread, found -> visitor.visit(found.row().row(), found.row().eventTime()));
  }
}
