package io.tidewater.jobs.health.watch;

import io.tidewater.jobs.health.ConsumerLag;
import io.tidewater.jobs.health.PartitionLag;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.progress.JobsProgress;
import io.tidewater.streams.progress.Counts;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The stream's signs as the values of gauges. One that is not known is left out.
 *
 * @param allowedTrail how far the pipeline's options let the watermark trail the newest event
 */
record StreamGauges(
    List<String> topics,
    String repairTopic,
    String deadLetterTopic,
    boolean isAggregated,
    Duration allowedTrail)
    implements Serializable {

  private static final Map<String, String> TOTALS =
      Map.of(
          "totalRead", Counts.READ,
          "totalAccepted", Counts.ACCEPTED,
          "totalHeld", Counts.HELD,
          "totalDead", Counts.DEAD,
          "totalIgnored", Counts.IGNORED,
          "totalLate", Counts.LATE);

  static StreamGauges of(Pipeline pipeline) {
    return new StreamGauges(
        List.copyOf(pipeline.source().topics()),
        pipeline.late().topic(),
        pipeline.deadLetterTopic(),
        pipeline.target().isAggregated(),
        pipeline.eventTime().outOfOrderness().plus(pipeline.eventTime().idleAfter()));
  }

  Map<String, Number> ofProgress(JobsProgress jobs, @Nullable Instant lastCommit, Instant now) {
    Map<String, Number> values = new HashMap<>();
    Map<String, Long> counts = jobs.live().counts();
    TOTALS.forEach((gauge, count) -> values.put(gauge, counts.getOrDefault(count, 0L)));
    // Under late.policy: apply, the repair topic has only copies of what the table has.
    boolean holds = isAggregated || counts.getOrDefault(Counts.HELD, 0L) > 0;
    values.put("repairBacklog", holds ? jobs.ofRepair(repairTopic).backlog() : 0);
    values.put("deadLetterBacklog", jobs.ofReplay(deadLetterTopic).backlog());
    if (lastCommit != null) {
      values.put("commitAgeMillis", millis(Duration.between(lastCommit, now)));
    }
    Instant watermark = jobs.live().watermark();
    if (watermark != null) {
      Instant newest = jobs.newestEventIn(topics).orElse(watermark);
      values.put("watermarkLagMillis", millis(Duration.between(watermark, now)));
      values.put(
          "watermarkOverdueMillis",
          millis(Duration.between(watermark, newest).minus(allowedTrail)));
    }
    return values;
  }

  static Map<String, Number> ofKafka(ConsumerLag kafka, Instant now) {
    Map<String, Number> values = new HashMap<>();
    List<PartitionLag> partitions = kafka.partitions();
    values.put("consumerLag", kafka.lag());
    values.put(
        "retentionSizeShare",
        partitions.stream().mapToDouble(PartitionLag::sizeShare).max().orElse(0));
    if (kafka.lag() == 0 || partitions.stream().anyMatch(each -> each.nextAt() != null)) {
      values.put("consumerLagMillis", millis(kafka.waited(now)));
      values.put(
          "retentionTimeShare",
          partitions.stream().mapToDouble(each -> each.timeShare(now)).max().orElse(0));
    }
    return values;
  }

  private static long millis(Duration time) {
    return time.isNegative() ? 0 : time.toMillis();
  }
}
