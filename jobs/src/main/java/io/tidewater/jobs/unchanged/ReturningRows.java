package io.tidewater.jobs.unchanged;

import io.tidewater.jobs.unchanged.CompletingFormat.Reader;
import io.tidewater.jobs.unchanged.LogIndex.Found;
import io.tidewater.jobs.unchanged.LogIndex.Range;
import io.tidewater.operators.decode.Computation;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.debezium.ChangeOutline;
import io.tidewater.operators.input.InputFormat;
import io.tidewater.watermarks.FutureGuard;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.data.StringData;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Completes the update with which a row starts to pass the filter. The table has no earlier version
 * of such a row, so what the update leaves out comes from the row's earlier changes in Kafka. For
 * use by one thread.
 */
final class ReturningRows {
  private static final FutureGuard ANY_TIME = new FutureGuard(Duration.ofMillis(Long.MAX_VALUE));
  private static final int MAX_KEYS = 200_000;
  private static final StringData DELETE = StringData.fromString("d");

  private final DecoderContext around;
  private final LogIndex index;
  private final NamedRow.Form form;
  private final RecordFormat.Decoder filtered;
  private final RecordFormat.Decoder unfiltered;

  /** The keys whose last change failed the filter, in the partitions that are followed. */
  private final Set<String> absent = new LinkedHashSet<>();

  /** A partition costs nothing until its first update that leaves a value out. */
  private final Set<TopicPartition> followed = new HashSet<>();

  private ReturningRows(DecoderContext around) {
    RowShape shape = around.topics.shape().ignoringUnknownFields();
    Computation all = shape.computation();
    this.around = around;
    this.index = new LogIndex(around.outlines);
    this.form = NamedRow.Form.of(shape, around.declared, around.topics);
    this.filtered = decoderOf(shape, around.topics);
    this.unfiltered =
        decoderOf(
            shape.computing(new Computation(null, all.formulas(), all.unstored())), around.topics);
  }

  /** Null unless the table is a mirror or a history with a filter. */
  static @Nullable ReturningRows of(DecoderContext around) {
    return around.topics.shape().deletes() != null
            && around.topics.shape().computation().where() != null
        ? new ReturningRows(around)
        : null;
  }

  /** Takes every row. One that Kafka cannot complete is left to the writer, which refuses it. */
  Decoded.Row complete(Decoded.Row row, KafkaRecord record) throws UnavailableException {
    TopicPartition partition = LogReader.partitionOf(record);
    ChangeOutline change = row.unchanged().isEmpty() ? null : around.outlines.of(record);
    if (change == null || !change.isPostgres() || !change.isUpdate()) {
      if (followed.contains(partition)) {
        follow(around.named(row));
      }
      return row;
    }
    // A side topic has only some of a partition's records, so its readers always have to look.
    boolean isInTurn = around.reader == Reader.LIVE || around.reader == Reader.AUDIT;
    if (isInTurn && !followed.contains(partition)) {
      followUpTo(record);
    }
    String key = keyOf(around.named(row));
    if (isInTurn && !absent.contains(key)) {
      return row;
    }
    Decoded.Row whole = filled(row, changesBefore(new Found(record, change)));
    if (whole.unchanged().isEmpty()) {
      absent.remove(key);
    }
    return whole;
  }

  private void followUpTo(KafkaRecord next) throws UnavailableException {
    try (LogReader log = new LogReader(around.topics)) {
      Range range = rangeBefore(next, log);
      log.read(
          range.partition(),
          range.from(),
          range.to(),
          fetched -> {
            if (decode(filtered, LogReader.outOfTurn(fetched, next)) instanceof Decoded.Row row) {
              follow(new NamedRow(form, row.row()));
            }
          });
      followed.add(range.partition());
    }
  }

  private void follow(NamedRow row) {
    if (!row.isDelete() || DELETE.equals(row.get(SystemColumns.SOURCE_OP.name()))) {
      absent.remove(keyOf(row));
    } else if (absent.add(keyOf(row)) && absent.size() > MAX_KEYS) {
      absent.remove(absent.iterator().next());
    }
  }

  /** The row's changes that may have set what the update lacks, newest first. */
  private Deque<KafkaRecord> changesBefore(Found update) throws UnavailableException {
    KafkaRecord record = update.record();
    return around.search(
        (table, log) -> {
          Deque<KafkaRecord> changes = new ArrayDeque<>();
          // A dead letter can outlive its source topic.
          if (StoredRowReader.reached(table, record) < Long.MAX_VALUE
              && !log.partitions(record.topic()).isEmpty()) {
            index.changesOfRow(
                update,
                rangeBefore(record, log),
                log,
                found -> {
                  if (!found.change().isNotBefore(update.change())
                      && !(found.change().isUpdate()
                          && found.change().leftOut().containsAll(update.change().leftOut()))) {
                    if (!found.change().isUpdate() || found.change().leftOut().isEmpty()) {
                      changes.clear();
                    }
                    changes.push(found.record());
                  }
                });
          }
          return changes;
        });
  }

  /** Without the filter, an earlier change has its computed columns, and has passed the rules. */
  private Decoded.Row filled(Decoded.Row row, Deque<KafkaRecord> changes)
      throws UnavailableException {
    NamedRow named = around.named(row);
    Map<Integer, Object> values = new HashMap<>();
    for (KafkaRecord change : changes) {
      if (!(decode(unfiltered, change) instanceof Decoded.Row version)
          || new NamedRow(form, version.row()).isDelete()) {
        return row;
      }
      NamedRow earlier = new NamedRow(form, version.row());
      Set<String> lacking = earlier.fieldsAt(version.unchanged());
      for (int position : row.unchanged()) {
        if (!values.containsKey(position) && !lacking.contains(named.form().fields.get(position))) {
          Object value = earlier.valueFor(named.form(), position);
          if (value == null) {
            return row;
          }
          values.put(position, value);
        }
      }
      if (values.size() == row.unchanged().size()) {
        return new Decoded.Row(
            named.with(values), row.eventTime(), row.schema(), List.of(), row.hasMisfit());
      }
    }
    return row;
  }

  private String keyOf(NamedRow row) {
    return row.textOf(around.topics.keyColumns());
  }

  private static Range rangeBefore(KafkaRecord record, LogReader log) {
    TopicPartition partition = LogReader.partitionOf(record);
    long to = Math.min(record.offset(), log.end(partition));
    return new Range(
        partition, Math.min(to, Math.max(log.start(partition), to - LogIndex.MAX_RECORDS)), to);
  }

  private static Decoded decode(RecordFormat.Decoder decoder, KafkaRecord record)
      throws UnavailableException {
    Decoded decoded = decoder.decode(record);
    if (decoded instanceof Decoded.Wait wait) {
      throw new UnavailableException(wait.reason(), null);
    }
    return decoded;
  }

  private static RecordFormat.Decoder decoderOf(RowShape shape, ChangeTopics topics) {
    InputFormat format =
        InputFormat.of(shape, ANY_TIME, topics.values()).taking(topics.selection());
    return (shape.keyFormat() == RowShape.KeyFormat.STRING
            ? format
            : format.withKeys(topics.keys()))
        .newDecoder();
  }
}
