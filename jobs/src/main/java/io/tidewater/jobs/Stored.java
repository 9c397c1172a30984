package io.tidewater.jobs;

import io.tidewater.operators.kafka.TopicIds;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import java.util.HashMap;
import java.util.Map;

/** The names under which jobs keep things in a table's progress. They are part of its format. */
final class Stored {
  static final String LIVE = TableProgress.LIVE;
  static final String REPAIR = "repair";
  static final String REPLAY = "replay";
  static final String ERASE = "erase";
  static final String BACKFILL = "backfill";
  static final String RESTATE = "restate";

  // The live job's notes on event time.
  static final String HELD_BACK_BY = "held-back-by";
  static final String IDLE = "idle";
  static final String DISORDER = "disorder";

  /** The live job's note of the repair topic that it holds events in, or has. */
  static final String HELD_IN = "held-in";

  // A rollup's repair job's notes on the events that wait for a window to close.
  static final String WAITING = "waiting";
  static final String WAITING_SINCE = "waiting-since";
  static final String WAITING_OFFSETS = "waiting-offsets";
  static final String ROUND = "round";

  /** The replay job's note of how it decoded. */
  static final String DECODING = "decoding";

  /** A backfill's note, in a rollup's events table, of the times that it has loaded. */
  static final String LOADED = "loaded";

  /** The note, in a rollup's table, of how far a job has recomputed the windows of those times. */
  static final String RECOMPUTED = "recomputed";

  /** The count, in an events table, that gives each restatement a snapshot of its own. */
  static final String RESTATEMENTS = "restatements";

  /** A backfill's note of its {@link LoadedSamples}. */
  static final String SAMPLES = "samples";

  /** The count, in a rollup's results, of differing copies that went to the repair topic. */
  static final String DIFFERING = Counts.INTERNAL + "differing";

  private static final String SIDE_END = "side-end.";

  private Stored() {}

  /** The marks with each partition's highest event time. */
  static String highestEventTimes(String topic) {
    return "event-time." + topic;
  }

  /** The live job's note of what its decoder knows of a partition. */
  static String memory(String topic, int partition) {
    return "memory." + topic + "." + partition;
  }

  /** The note with a side topic's id. */
  static String sideTopicId(String topic) {
    return "side-topic." + topic;
  }

  /** The marks with the offsets that a side topic has been written up to. */
  static String sideEnds(String topic, String topicId) {
    return SIDE_END + topicId + (topicId.equals(TopicIds.NONE) ? "." + topic : "");
  }

  /** Those marks of a job, for the topic that it last wrote to under this name. */
  static Map<Integer, Long> sideEndsIn(Progress job, String topic) {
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
  static String leaderEpochs(String topic, int epoch) {
    return "leader-epoch." + epoch + "." + topic;
  }

  /** What the replay job's counts begin with. Each pass over the dead letters has its own. */
  static String passPrefix(int epoch) {
    return "pass-" + epoch + ".";
  }
}
