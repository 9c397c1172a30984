package io.tidewater.jobs.progress;

import io.tidewater.jobs.table.access.TableRef;
import io.tidewater.operators.source.ResumePoint;
import io.tidewater.operators.source.TopicOffsets;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.watermarks.WatermarkPolicy;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** Tells each job's source where its table stands. */
public final class ResumePoints {

  private ResumePoints() {}

  public static ResumePoint.Lookup live(TableRef table) {
    return () -> {
      Progress progress = table.fencedProgressOf(ProgressKeys.LIVE);
      return point(progress, progress);
    };
  }

  /** For the tasks that keep a rollup's windows. */
  public static ResumePoint.Lookup windows(TableRef results) {
    return () -> {
      Progress progress = results.progressOf(ProgressKeys.LIVE);
      return point(progress, progress);
    };
  }

  public static ResumePoint.Lookup repair(TableRef table) {
    return () -> offsetsOf(table.fencedProgressOf(ProgressKeys.REPAIR));
  }

  /** The events table is never behind the rollup's, whose open windows are made good from it. */
  public static ResumePoint.Lookup rollup(TableRef results, TableRef events) {
    return () -> {
      Progress ofResults = results.fencedProgressOf(ProgressKeys.LIVE);
      return point(events.fencedProgressOf(ProgressKeys.LIVE), ofResults);
    };
  }

  /** A record that is still dead may decode once the pipeline file has changed: so begin again. */
  public static ResumePoint.Lookup replay(TableRef table, String decoding) {
    return () -> {
      Progress progress = table.fencedProgressOf(ProgressKeys.REPLAY);
      ResumePoint point = offsetsOf(progress);
      if (decoding.equals(progress.notes().get(ProgressKeys.DECODING))) {
        return point;
      }
      Map<String, TopicOffsets> again = new HashMap<>();
      point
          .topics()
          .forEach(
              (name, topic) -> {
                Map<Integer, Long> zeros = new HashMap<>();
                topic.offsets().keySet().forEach(partition -> zeros.put(partition, 0L));
                again.put(name, new TopicOffsets(topic.id(), topic.epoch() + 1, zeros));
              });
      return new ResumePoint(again, WatermarkPolicy.NONE);
    };
  }

  public static long watermarkOf(Progress progress) {
    Instant watermark = progress.watermark();
    return watermark == null ? WatermarkPolicy.NONE : watermark.toEpochMilli();
  }

  /** The jobs that read side topics have no watermark. */
  private static ResumePoint offsetsOf(Progress progress) {
    return new ResumePoint(
        point(progress, progress).topics(),
        WatermarkPolicy.NONE,
        Map.of(),
        "",
        Map.of(),
        leaderEpochsIn(progress));
  }

  private static ResumePoint point(Progress read, Progress published) {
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

  private static Map<String, Map<Integer, Integer>> leaderEpochsIn(Progress read) {
    Map<String, Map<Integer, Integer>> epochs = new HashMap<>();
    read.topics().keySet().forEach(name -> epochs.put(name, JobsProgress.leaderEpochs(read, name)));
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
