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
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Does the work of {@link SideTopics}, for one thread. It connects when it first has a record to
 * copy.
 */
@Internal
public final class SideTopicCopier implements AutoCloseable {
  private final @Nullable SideTopic deadLetters;
  private final @Nullable SideTopic repair;
  private final String reasonToRecompute;
  private final Function<SideTopic, SideTopicWriter> opener;
  private final Map<SideTopic, SideTopicWriter> writers = new HashMap<>();
  private boolean hasPatch;

  SideTopicCopier(
      @Nullable SideTopic deadLetters,
      @Nullable SideTopic repair,
      String reasonToRecompute,
      Function<SideTopic, SideTopicWriter> opener) {
    this.deadLetters = deadLetters;
    this.repair = repair;
    this.reasonToRecompute = reasonToRecompute;
    this.opener = opener;
  }

  /**
   * Copies a reading if it belongs in a side topic, and returns what is to be passed on for it.
   *
   * @param before takes what must be passed on ahead of that
   */
  public Reading copy(Reading reading, Consumer<Reading> before) throws IOException {
    if (reading instanceof Reading.Row row) {
      hasPatch |= !row.decoded().unchanged().isEmpty();
      if (row.lateness() != Lateness.ON_TIME
          && repair != null
          && !writer(repair).hold(new SideRecord(row.source(), reason(row), row.judgedAt()))) {
        return row.judged(Lateness.ON_TIME, SideRecord.NOT_JUDGED);
      }
    } else if (reading instanceof Reading.Rows several) {
      return several.judgedAs((Reading.Row) copy(several.earliest(), before));
    } else if (reading instanceof Reading.Dead dead && deadLetters != null) {
      writer(deadLetters).write(dead.record());
    } else if (reading instanceof Reading.Report && hasPatch) {
      hasPatch = false;
      flush(before);
    }
    return reading;
  }

  /**
   * Returns once Kafka has all copies, and gives a {@link Reading.SideEnds} for each topic that got
   * some.
   */
  public void flush(Consumer<Reading> out) throws IOException {
    for (Map.Entry<SideTopic, SideTopicWriter> entry : writers.entrySet()) {
      Map<Integer, Long> ends = entry.getValue().flush();
      if (!ends.isEmpty()) {
        out.accept(new Reading.SideEnds(entry.getKey().name(), entry.getKey().id(), ends));
      }
    }
  }

  @Override
  public void close() {
    writers.values().forEach(SideTopicWriter::close);
  }

  private SideTopicWriter writer(SideTopic topic) {
    return writers.computeIfAbsent(topic, opener);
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
