package io.tidewater.operators.source.internal;

import static io.tidewater.watermarks.WatermarkPolicy.NONE;

import io.tidewater.watermarks.Disorder;
import io.tidewater.watermarks.WatermarkPolicy;
import java.util.List;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.jspecify.annotations.Nullable;

/**
 * A reader's watermark. It is the enumerator's, or later if the reader's own partitions allow. With
 * one reader, whether an event is late therefore does not depend on where a fetch happened to end.
 *
 * <p>No reader ever calls itself idle. An operator downstream is therefore never ahead of any
 * reader, and what a reader finds on time is on time there too.
 */
public final class ReaderWatermark {
  private final WatermarkPolicy policy;
  private final List<PartitionState> partitions;
  private long watermark = NONE;
  private long emitted = NONE;
  private long otherReaders = NONE;
  private long otherPartitions = NONE;
  private @Nullable Disorder disorder;

  public ReaderWatermark(WatermarkPolicy policy, List<PartitionState> partitions) {
    this.policy = policy;
    this.partitions = partitions;
  }

  public long emitted() {
    return emitted;
  }

  public void follow(long shared, long others) {
    watermark = Math.max(watermark, shared);
    otherReaders = others;
  }

  public void beginChunk(PartitionState partition) {
    otherPartitions = otherReaders;
    for (PartitionState other : partitions) {
      if (other != partition) {
        otherPartitions = Math.min(otherPartitions, policy.watermarkAt(other.highest));
      }
    }
  }

  /**
   * Call before emitting the event. A watermark before every event would be slow, so only late
   * events get one.
   */
  public void observe(PartitionState partition, long eventTime, WatermarkOutput output) {
    if (eventTime < watermark) {
      emit(output);
    }
    partition.hadEvent = true;
    if (disorder == null) {
      disorder = new Disorder();
    }
    if (eventTime > partition.highest) {
      disorder.record(0);
      partition.highest = eventTime;
      watermark = Math.max(watermark, Math.min(otherPartitions, policy.watermarkAt(eventTime)));
    } else {
      disorder.record(partition.highest - eventTime);
    }
  }

  public void emit(WatermarkOutput output) {
    if (watermark > emitted) {
      emitted = watermark;
      output.emitWatermark(new Watermark(watermark - 1));
    }
  }

  /** What was seen since the last call. */
  public @Nullable Disorder takeDisorder() {
    Disorder taken = disorder;
    disorder = null;
    return taken;
  }
}
