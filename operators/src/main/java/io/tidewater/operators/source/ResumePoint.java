package io.tidewater.operators.source;

import io.tidewater.watermarks.PartitionWatermark;
import java.io.Serializable;
import java.util.Map;

/**
 * How far the job's output has come. The source reads nothing from before this, whatever Flink's
 * state says.
 *
 * @param watermark in epoch milliseconds, or {@link PartitionWatermark#NONE}
 */
public record ResumePoint(Map<String, TopicOffsets> topics, long watermark) {

  /** For output that holds nothing yet. */
  public static final ResumePoint NONE = new ResumePoint(Map.of(), PartitionWatermark.NONE);

  /** Looks the point up. It is called on the JobManager when the job starts or is restored. */
  public interface Lookup extends Serializable {
    ResumePoint find();
  }
}
