package io.tidewater.streams.internal.flow;

import io.tidewater.operators.source.ResumePoint;
import io.tidewater.operators.source.TopicOffsets;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TopicPosition;
import io.tidewater.streams.internal.table.CatalogTable;
import io.tidewater.streams.progress.ProgressKeys;
import io.tidewater.watermarks.WatermarkPolicy;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** Turns the progress that a table stores into the point at which a source resumes. */
public final class ResumePoints {

  private ResumePoints() {}

  /** Resumes where the job of this name has left the table, once its last commit is fenced off. */
  public static ResumePoint.Lookup of(CatalogTable table, String job) {
    return () -> {
      Progress progress = table.fencedProgressOf(job);
      return at(progress, progress);
    };
  }

  /** In epoch milliseconds, or {@link WatermarkPolicy#NONE}. */
  public static long watermarkOf(Progress progress) {
    Instant watermark = progress.watermark();
    return watermark == null ? WatermarkPolicy.NONE : watermark.toEpochMilli();
  }

  /** Only the offsets, for a job that reads a side topic and so has no watermark. */
  public static ResumePoint offsetsOf(Progress progress) {
    return new ResumePoint(
        at(progress, progress).topics(),
        WatermarkPolicy.NONE,
        Map.of(),
        "",
        Map.of(),
        leaderEpochsIn(progress));
  }

  /** The offsets of the first progress, with the watermark of the second. */
  public static ResumePoint at(Progress read, Progress published) {
    Map<String, TopicOffsets> topics = new HashMap<>();
    Map<String, Map<Integer, Long>> highest = new HashMap<>();
    read.topics()
        .forEach(
            (name, topic) -> {
              topics.put(name, new TopicOffsets(topic.id(), topic.epoch(), topic.offsets()));
              highest.put(
                  name, read.marks().getOrDefault(ProgressKeys.highestEventTimes(name), Map.of()));
            });
    return new ResumePoint(
        topics,
        watermarkOf(published),
        highest,
        read.notes().getOrDefault(ProgressKeys.DISORDER, ""),
        memoriesIn(read),
        leaderEpochsIn(read));
  }

  /** By partition, the leader epoch of the last record that a job has read of a topic. */
  public static Map<Integer, Integer> leaderEpochs(Progress job, String topic) {
    TopicPosition position = job.topics().get(topic);
    Map<Integer, Integer> epochs = new HashMap<>();
    if (position != null) {
      job.marks()
          .getOrDefault(ProgressKeys.leaderEpochs(topic, position.epoch()), Map.of())
          .forEach((partition, epoch) -> epochs.put(partition, epoch.intValue()));
    }
    return epochs;
  }

  private static Map<String, Map<Integer, Integer>> leaderEpochsIn(Progress read) {
    Map<String, Map<Integer, Integer>> epochs = new HashMap<>();
    read.topics().keySet().forEach(name -> epochs.put(name, leaderEpochs(read, name)));
    return epochs;
  }

  /** What the decoders knew, by topic and partition. */
  public static Map<String, Map<Integer, String>> memoriesIn(Progress read) {
    Map<String, Map<Integer, String>> memories = new HashMap<>();
    read.topics()
        .forEach(
            (name, topic) -> {
              Map<Integer, String> texts = new HashMap<>();
              for (int partition : topic.offsets().keySet()) {
                texts.put(
                    partition, read.notes().getOrDefault(ProgressKeys.memory(name, partition), ""));
              }
              memories.put(name, texts);
            });
    return memories;
  }
}
