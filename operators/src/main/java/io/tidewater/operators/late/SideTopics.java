package io.tidewater.operators.late;

import io.tidewater.operators.side.SideProducers;
import io.tidewater.operators.side.SideTopic;
import io.tidewater.operators.source.Lateness;
import io.tidewater.operators.source.Reading;
import java.io.IOException;
import java.util.Objects;
import org.apache.flink.annotation.Internal;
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
 * <p>A change log's row may leave unchanged values out, and may have to follow a change that went
 * to a side topic. So the topics are also flushed before such a row's report is passed on.
 */
public final class SideTopics extends AbstractStreamOperator<Reading>
    implements OneInputStreamOperator<Reading, Reading> {
  private static final long serialVersionUID = 1L;

  private final @Nullable SideTopic deadLetters;
  private final @Nullable SideTopic repair;
  private final String reasonToRecompute;
  private transient @Nullable SideTopicCopier copier;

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

  /** This operator's work, for a job with many tables, whose writers share these producers. */
  @Internal
  public SideTopicCopier copierWith(SideProducers producers) {
    return new SideTopicCopier(deadLetters, repair, reasonToRecompute, producers::newWriter);
  }

  @Override
  public void open() {
    copier = new SideTopicCopier(deadLetters, repair, reasonToRecompute, SideTopic::newWriter);
  }

  @Override
  public void processElement(StreamRecord<Reading> element) throws IOException {
    output.collect(
        element.replace(Objects.requireNonNull(copier).copy(element.getValue(), this::emit)));
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws IOException {
    finish();
  }

  @Override
  public void finish() throws IOException {
    Objects.requireNonNull(copier).flush(this::emit);
  }

  @Override
  public void close() throws Exception {
    if (copier != null) {
      copier.close();
    }
    super.close();
  }

  private void emit(Reading reading) {
    output.collect(new StreamRecord<>(reading));
  }
}
