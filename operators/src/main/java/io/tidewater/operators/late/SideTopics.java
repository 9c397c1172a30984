package io.tidewater.operators.late;

import io.tidewater.operators.side.SideRecord;
import io.tidewater.operators.side.SideTopic;
import io.tidewater.operators.side.SideTopicWriter;
import io.tidewater.operators.source.Lateness;
import io.tidewater.operators.source.Reading;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Copies dead letters, and rows that are not on time, to their side topics, and passes all readings
 * on. They are written at least once: a checkpoint completes only when Kafka has them. There are no
 * transactions, because one that timed out in an outage would lose its records.
 *
 * <p>Before each barrier it emits a {@link Reading.SideEnds} for each topic that it has written to.
 *
 * <p>A change log's row may leave unchanged values out, and must not take them from before a change
 * that went to a side topic. So the topics are also flushed before such a row's report is passed
 * on.
 */
public final class SideTopics extends AbstractStreamOperator<Reading>
    implements OneInputStreamOperator<Reading, Reading> {
  private static final long serialVersionUID = 1L;

  private final @Nullable SideTopic deadLetters;
  private final @Nullable SideTopic repair;
  private final String reasonToRecompute;
  private transient Map<SideTopic, SideTopicWriter> writers = new HashMap<>();
  private transient boolean hasPatch;

  /**
   * Either topic may be null, to write none of its kind.
   *
   * @param reasonToRecompute what the repair topic says of a {@link Lateness#TO_RECOMPUTE} row
   */
  public SideTopics(
      @Nullable SideTopic deadLetters, @Nullable SideTopic repair, String reasonToRecompute) {
    this.deadLetters = deadLetters;
    this.repair = repair;
    this.reasonToRecompute = reasonToRecompute;
  }

  /** For readings that are only ever on time or late. */
  public SideTopics(@Nullable SideTopic deadLetters, @Nullable SideTopic repair) {
    this(deadLetters, repair, "");
  }

  @Override
  public void open() {
    writers = new HashMap<>();
  }

  @Override
  public void processElement(StreamRecord<Reading> element) throws IOException {
    if (element.getValue() instanceof Reading.Row row) {
      if (row.lateness() != Lateness.ON_TIME
          && repair != null
          && !writer(repair).hold(new SideRecord(row.source(), reason(row), row.judgedAt()))) {
        element.replace(row.judged(Lateness.ON_TIME, SideRecord.NOT_JUDGED));
      }
      hasPatch |= !row.decoded().unchanged().isEmpty();
    } else if (element.getValue() instanceof Reading.Dead dead && deadLetters != null) {
      writer(deadLetters).write(dead.record());
    } else if (element.getValue() instanceof Reading.Report && hasPatch) {
      hasPatch = false;
      finish();
    }
    output.collect(element);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws IOException {
    finish();
  }

  @Override
  public void finish() throws IOException {
    for (Map.Entry<SideTopic, SideTopicWriter> entry : writers.entrySet()) {
      Map<Integer, Long> ends = entry.getValue().flush();
      if (!ends.isEmpty()) {
        output.collect(
            new StreamRecord<>(
                new Reading.SideEnds(entry.getKey().name(), entry.getKey().id(), ends)));
      }
    }
  }

  @Override
  public void close() throws Exception {
    if (writers != null) {
      writers.values().forEach(SideTopicWriter::close);
    }
    super.close();
  }

  private SideTopicWriter writer(SideTopic topic) {
    return writers.computeIfAbsent(topic, SideTopic::newWriter);
  }

  private String reason(Reading.Row row) {
    return row.lateness().isLate()
        ? "late: the event time is "
            + Instant.ofEpochMilli(row.eventTime())
            + " and the watermark "
            + Instant.ofEpochMilli(row.judgedAt())
        : reasonToRecompute;
  }
}
