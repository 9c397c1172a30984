package io.tidewater.streams.progress;

import io.tidewater.operators.kafka.TopicIds;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import java.util.HashMap;
import java.util.Map;

/** The names under which jobs keep things in a table's progress. They are part of its format. */
public final class ProgressKeys {
  public static final String LIVE = TableProgress.LIVE;
  public static final String REPAIR = "repair";
  public static final String REPLAY = "replay";
  public static final String ERASE = "erase";
  public static final String BACKFILL = "backfill";
  public static final String RESTATE = "restate";

  /** What the {@code _kafka_topic} of a backfilled row begins with. No Kafka topic can. */
  public static final String BACKFILL_TOPIC_PREFIX = "backfill:";

  /** The live job's note of its pipeline's name. */
  public static final String PIPELINE = "pipeline";

  // The live job's notes on event time.
  public static final String HELD_BACK_BY = "held-back-by";
  public static final String IDLE = "idle";
  public static final String DISORDER = "disorder";

  /** The live job's note of the repair topic that it holds events in, or has. */
  public static final String HELD_IN = "held-in";

  // A rollup's repair job's notes on the events that wait for a window to close.
  public static final String WAITING = "waiting";
  public static final String WAITING_SINCE = "waiting-since";
  public static final String WAITING_OFFSETS = "waiting-offsets";
  public static final String ROUND = "round";

  /** The replay job's note of how it decoded. */
  public static final String DECODING = "decoding";

  /** A backfill's note, in a rollup's events table, of the times that it has loaded. */
  public static final String LOADED = "loaded";

  /** The note, in a rollup's table, of how far a job has recomputed the windows of those times. */
  public static final String RECOMPUTED = "recomputed";

  /** The count, in an events table, that gives each restatement a snapshot of its own. */
  public static final String RESTATEMENTS = "restatements";

  /** A backfill's note of the hashes of a few records that it loaded. */
  public static final String SAMPLES = "samples";

  /** The count, in a rollup's results, of differing copies that went to the repair topic. */
  public static final String DIFFERING = Counts.INTERNAL + "differing";

  private static final String SIDE_END = "side-end.";

  private ProgressKeys() {}

  /** The marks with each partition's highest event time. */
  public static String highestEventTimes(String topic) {
    return "event-time." + topic;
  }

  /** The live job's note of what its decoder knows of a partition. */
  public static String memory(String topic, int partition) {
    return "memory." + topic + "." + partition;
  }

  /** The note with a side topic's id. */
  public static String sideTopicId(String topic) {
    return "side-topic." + topic;
  }

  /** The marks with the offsets that a side topic has been written up to. */
  public static String sideEnds(String topic, String topicId) {
    return SIDE_END + topicId + (topicId.equals(TopicIds.NONE) ? "." + topic : "");
  }

  /** Those marks of a job, for the topic that it last wrote to under this name. */
  public static Map<Integer, Long> sideEndsIn(Progress job, String topic) {
    String id = job.notes().getOrDefault(sideTopicId(topic), "");
    // Release 0.1.0 had one series for all topics without an id.
    Map<Integer, Long> ends =
        new HashMap<>(
            job.marks()
                .getOrDefault(
                    sideEnds(topic, id), job.marks().getOrDefault(SIDE_END + id, Map.of())));
    job.marks().getOrDefault(sideEnds(topic, TopicIds.NONE), Map.of()).forEach(ends::putIfAbsent);
    return ends;
  }

  /**
   * The marks with each partition's leader epoch, which only rises within an epoch of the topic.
   */
  public static String leaderEpochs(String topic, int epoch) {
    return "leader-epoch." + epoch + "." + topic;
  }

  /** What the replay job's counts begin with. Each pass over the dead letters has its own. */
  public static String passPrefix(int epoch) {
    return "pass-" + epoch + ".";
  }
}
