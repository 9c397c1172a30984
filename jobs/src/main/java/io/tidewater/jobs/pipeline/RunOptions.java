package io.tidewater.jobs.pipeline;

import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * What differs from one run of a pipeline to the next.
 *
 * @param pauseAt offsets to read up to and no further; null to read on for ever
 * @param indexDirectory for the key index; null for the temporary directory
 */
public record RunOptions(
    OnMissing onMissing,
    @Nullable Map<TopicPartition, Long> pauseAt,
    AtPause atPause,
    OpenWindows openWindows,
    @Nullable Path indexDirectory,
    OnHarm onHarm) {

  /** Options without force. */
  public RunOptions(
      OnMissing onMissing,
      @Nullable Map<TopicPartition, Long> pauseAt,
      AtPause atPause,
      OpenWindows openWindows,
      @Nullable Path indexDirectory) {
    this(onMissing, pauseAt, atPause, openWindows, indexDirectory, OnHarm.REFUSE);
  }

  /** The same, with what {@code --force} says. */
  public RunOptions with(OnHarm newOnHarm) {
    return new RunOptions(onMissing, pauseAt, atPause, openWindows, indexDirectory, newOnHarm);
  }

  /** What to do when going on would lose or double rows. */
  public enum OnHarm {
    REFUSE,
    GO_AHEAD;

    /** For a command's {@code --force}. */
    public static OnHarm of(boolean isForced) {
      return isForced ? GO_AHEAD : REFUSE;
    }
  }

  /** What to do when Kafka no longer has what the job should read next. */
  public enum OnMissing {
    STOP,
    SKIP
  }

  /** What the job does once it has read up to {@code pauseAt}. */
  public enum AtPause {
    WAIT,
    FINISH
  }

  /** What becomes of a rollup's open windows when the job has paused. */
  public enum OpenWindows {
    KEEP,
    DRAIN
  }
}
