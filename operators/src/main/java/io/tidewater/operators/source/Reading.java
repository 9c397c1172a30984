package io.tidewater.operators.source;

import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.kafka.LogTruncations;
import io.tidewater.operators.side.SideRecord;
import io.tidewater.watermarks.TimeSummary;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.RowData;

/**
 * An element of the source's stream: the outcome of one Kafka record, or a report about the records
 * before it. A reading is never changed or reused after it is emitted.
 */
public sealed interface Reading {

  /**
   * The reading of a record that has been decoded, and not yet judged for lateness in this job.
   *
   * @param judgedAt as in {@link Row}
   * @throws UnavailableException if the record must be decoded again later
   * @throws SourceStoppedException if the job must not go past it
   */
  static Reading of(Decoded decoded, KafkaRecord source, long judgedAt)
      throws UnavailableException {
    if (decoded instanceof Decoded.Row row) {
      return new Row(row, source, Lateness.ON_TIME, judgedAt);
    }
    if (decoded instanceof Decoded.Rows several) {
      return new Rows(several.rows(), source, Lateness.ON_TIME, judgedAt);
    }
    if (decoded instanceof Decoded.Truncate truncate) {
      return new Truncate(truncate.version());
    }
    if (decoded instanceof Decoded.Wait wait) {
      throw new UnavailableException(wait.reason(), null);
    }
    if (decoded instanceof Decoded.Stop stop) {
      throw new SourceStoppedException(stop.reason());
    }
    return decoded instanceof Decoded.Dead dead
        ? new Dead(new SideRecord(source, dead.reason()))
        : new Ignored(((Decoded.Ignored) decoded).reason());
  }

  /** Each of its rows as a reading of its own, if it has any. Together they are one record. */
  default List<Row> rows() {
    return this instanceof Row row ? List.of(row) : List.of();
  }

  /**
   * A decoded row or delete, with the record that it came from and the verdict on its lateness.
   *
   * @param decoded if it has an evolved schema, its row is a {@code BinaryRowData}
   * @param judgedAt the watermark by which it was late; else {@link SideRecord#NOT_JUDGED}
   */
  record Row(Decoded.Row decoded, KafkaRecord source, Lateness lateness, long judgedAt)
      implements Reading {
    /** The values. They are a delete if their kind is {@code RowKind.DELETE}. */
    public RowData row() {
      return decoded.row();
    }

    /** In epoch milliseconds, or {@link Decoded#NO_EVENT_TIME}. */
    public long eventTime() {
      return decoded.eventTime();
    }

    /** The same row, with another verdict. */
    public Row judged(Lateness verdict, long watermark) {
      return new Row(decoded, source, verdict, watermark);
    }
  }

  /** The rows and deletes of a record that gives several. They share one verdict on lateness. */
  record Rows(List<Decoded.Row> decoded, KafkaRecord source, Lateness lateness, long judgedAt)
      implements Reading {

    @Override
    public List<Row> rows() {
      return decoded.stream().map(row -> new Row(row, source, lateness, judgedAt)).toList();
    }

    /** The row by which the record is judged: the earliest of those that have an event time. */
    public Row earliest() {
      Decoded.Row earliest =
          decoded.stream()
              .filter(row -> row.eventTime() != Decoded.NO_EVENT_TIME)
              .min(Comparator.comparingLong(Decoded.Row::eventTime))
              .orElse(decoded.get(0));
      return new Row(earliest, source, lateness, judgedAt);
    }

    /** The highest event time, or {@link Decoded#NO_EVENT_TIME}. */
    public long latestTime() {
      return decoded.stream().mapToLong(Decoded.Row::eventTime).max().orElseThrow();
    }

    /** The same rows, with the verdict that this row has. */
    public Rows judgedAs(Row row) {
      return new Rows(decoded, source, row.lateness(), row.judgedAt());
    }
  }

  /** Deletes all rows up to this one's version. */
  record Truncate(RowData version) implements Reading {}

  /** A record that could not become a row. */
  record Dead(SideRecord record) implements Reading {}

  /** A record that is meant to give nothing. The reason is a short, fixed word. */
  record Ignored(String reason) implements Reading {}

  /**
   * So many consecutive records that are meant for other tables. Only a job with many tables has
   * these, and counts them as ignored.
   */
  record Passed(String reason, int count) implements Reading {}

  /**
   * Says that the readings since the last report are those of one partition from offset {@code
   * from} up to {@code to}.
   *
   * @param starts where reading of all topics began; only in a reader's first report
   * @param skippedTo offsets from {@code from} up to this one had expired; else equal to it
   * @param memory what the decoder knows of the partition up to there, for {@link ResumePoint}
   * @param leaderEpoch that of the last record fetched, for the same; negative if there was none
   */
  record Report(
      Map<String, TopicOffsets> starts,
      String topic,
      int partition,
      long from,
      long skippedTo,
      long to,
      String memory,
      int leaderEpoch)
      implements Reading {

    /** Without a leader epoch. */
    public Report(
        Map<String, TopicOffsets> starts,
        String topic,
        int partition,
        long from,
        long skippedTo,
        long to,
        String memory) {
      this(starts, topic, partition, from, skippedTo, to, memory, LogTruncations.NO_LEADER_EPOCH);
    }

    /** For a format that remembers nothing. */
    public Report(
        Map<String, TopicOffsets> starts,
        String topic,
        int partition,
        long from,
        long skippedTo,
        long to) {
      this(starts, topic, partition, from, skippedTo, to, "");
    }
  }

  /** News of event time, from one reader on behalf of all. */
  record Time(TimeSummary summary) implements Reading {}

  /** Says that a side topic has been written up to these offsets. */
  record SideEnds(String topic, String topicId, Map<Integer, Long> ends) implements Reading {}
}
