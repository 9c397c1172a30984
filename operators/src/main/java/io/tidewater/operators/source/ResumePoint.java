package io.tidewater.operators.source;

import io.tidewater.watermarks.WatermarkPolicy;
import java.io.Serializable;
import java.util.Map;

/**
 * The offsets and the watermark that the job's output already holds. The source reads nothing from
 * before this point, and its watermark starts no lower, whatever Flink's state says.
 *
 * @param watermark in epoch milliseconds, or {@link WatermarkPolicy#NONE}
 * @param highest the highest event time that was reported, by topic and partition
 * @param disorder the text of the last {@link Reading.Time}; empty if there was none
 * @param memories those of the last {@link Reading.Report}s, by topic and partition
 * @param leaderEpochs likewise
 */
public record ResumePoint(
    Map<String, TopicOffsets> topics,
    long watermark,
    Map<String, Map<Integer, Long>> highest,
    String disorder,
    Map<String, Map<Integer, String>> memories,
    Map<String, Map<Integer, Integer>> leaderEpochs) {

  /** For output that holds nothing yet. */
  public static final ResumePoint NONE = new ResumePoint(Map.of(), WatermarkPolicy.NONE);

  /** A point for a format that remembers nothing, and without leader epochs. */
  public ResumePoint(
      Map<String, TopicOffsets> topics,
      long watermark,
      Map<String, Map<Integer, Long>> highest,
      String disorder) {
    this(topics, watermark, highest, disorder, Map.of(), Map.of());
  }

  /** A point that knows no more of event time than the watermark. */
  public ResumePoint(Map<String, TopicOffsets> topics, long watermark) {
    this(topics, watermark, Map.of(), "");
  }

  /** Looks the point up. It is called on the JobManager when the job starts or is restored. */
  public interface Lookup extends Serializable {
    ResumePoint find();
  }
}
