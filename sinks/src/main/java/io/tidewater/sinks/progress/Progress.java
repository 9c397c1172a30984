package io.tidewater.sinks.progress;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * How far one job has come: the rows of a snapshot are exactly the result of reading up to here.
 *
 * @param counts cumulative, by name
 * @param gaps the newest {@value #MAX_GAPS} ranges that were skipped because they were gone
 * @param marks the highest of each of the {@link Advance#marks}
 * @param notes the latest of each of the {@link Advance#notes}
 */
public record Progress(
    LastBatch batch,
    Map<String, TopicPosition> topics,
    @Nullable Instant watermark,
    Map<String, Long> counts,
    List<OffsetRange> gaps,
    Map<String, Map<Integer, Long>> marks,
    Map<String, String> notes) {

  /** Every snapshot repeats the gaps, so their number is limited. */
  public static final int MAX_GAPS = 256;

  /** The progress of a job that has committed nothing. */
  public static final Progress NONE =
      new Progress(
          new LastBatch("", 0, Map.of()), Map.of(), null, Map.of(), List.of(), Map.of(), Map.of());

  /**
   * The newest batch. Its run and number together identify it.
   *
   * @param run a random id that changes whenever the job starts or restarts
   * @param number counts the job's batches over all runs
   * @param writers for each writer attempt, the number of the last piece of its work that is in
   * @param cutAt when its writers had handed it over, in epoch milliseconds
   */
  public record LastBatch(String run, long number, Map<String, Long> writers, long cutAt) {
    /** A batch whose time is not known. */
    public LastBatch(String run, long number, Map<String, Long> writers) {
      this(run, number, writers, 0);
    }

    /** Whether this is that batch, or a later one from the same run. */
    public boolean includes(LastBatch other) {
      return run.equals(other.run) && number >= other.number;
    }

    /** The batch's id. */
    public String id() {
      return run + "-" + number;
    }
  }

  /** Whether every offset of {@code other} has been reached. */
  public boolean covers(Progress other) {
    return other.topics.entrySet().stream()
        .allMatch(
            entry -> {
              TopicPosition own = topics.get(entry.getKey());
              return own != null && own.covers(entry.getValue());
            });
  }

  /** Says how the advance fails to begin exactly here; empty if it does. */
  public Optional<String> misfit(Advance advance) {
    Map<String, TopicPosition> started = started(advance);
    for (Map.Entry<String, TopicPosition> entry : advance.starts().entrySet()) {
      TopicPosition start = entry.getValue();
      TopicPosition own = started.getOrDefault(entry.getKey(), start);
      if (own.epoch() != start.epoch() || !own.isOfSameTopic(start)) {
        return Optional.of("the job and the table mean different topics by " + entry.getKey());
      }
    }
    for (OffsetRange range : advance.ranges()) {
      TopicPosition topic = started.get(range.topic());
      Long offset = topic == null ? null : topic.offsets().get(range.partition());
      if (offset == null || offset != range.from()) {
        return Optional.of(
            "the job read %s-%d from offset %d, but the table is at %s"
                .formatted(
                    range.topic(),
                    range.partition(),
                    range.from(),
                    offset == null ? "no offset" : offset));
      }
    }
    return Optional.empty();
  }

  /** The progress after an advance, under the same batch. The watermark never goes back. */
  public Progress after(Advance advance, @Nullable Instant newWatermark) {
    Map<String, TopicPosition> moved = started(advance);
    moved.replaceAll(
        (name, topic) -> {
          Map<Integer, Long> offsets = new TreeMap<>(topic.offsets());
          advance.ranges().stream()
              .filter(range -> range.topic().equals(name))
              .forEach(range -> offsets.put(range.partition(), range.to()));
          return new TopicPosition(topic.id(), topic.epoch(), offsets);
        });
    Map<String, Long> totals = new TreeMap<>(counts);
    advance.counts().forEach((name, count) -> totals.merge(name, count, Math::addExact));
    List<OffsetRange> allGaps = new ArrayList<>(gaps);
    allGaps.addAll(advance.gaps());
    Map<String, Map<Integer, Long>> highest = new TreeMap<>();
    Advance.raise(highest, marks);
    Advance.raise(highest, advance.marks());
    Map<String, String> latest = new TreeMap<>(notes);
    latest.putAll(advance.notes());
    latest.values().removeIf(String::isEmpty);
    boolean later = newWatermark != null && (watermark == null || newWatermark.isAfter(watermark));
    return new Progress(
        batch,
        moved,
        later ? newWatermark : watermark,
        totals,
        List.copyOf(allGaps.subList(Math.max(0, allGaps.size() - MAX_GAPS), allGaps.size())),
        highest,
        latest);
  }

  /**
   * The advance from here to another table's progress in the same topics, which {@link #covers}
   * this.
   */
  public Advance upTo(Progress other) {
    List<OffsetRange> ranges = new ArrayList<>();
    other.topics.forEach(
        (name, target) -> {
          TopicPosition own = topics.get(name);
          if (own != null && own.epoch() == target.epoch()) {
            own.offsets()
                .forEach(
                    (partition, from) ->
                        ranges.add(
                            new OffsetRange(
                                name,
                                partition,
                                from,
                                target.offsets().getOrDefault(partition, from))));
          }
        });
    Map<String, Long> more = new TreeMap<>();
    other.counts.forEach((name, count) -> more.put(name, count - counts.getOrDefault(name, 0L)));
    List<OffsetRange> newGaps = other.gaps.stream().filter(gap -> !gaps.contains(gap)).toList();
    return new Advance(other.topics, ranges, more, newGaps, other.marks, Map.of());
  }

  /** The same progress, as the result of another batch. */
  public Progress in(LastBatch newBatch) {
    return new Progress(newBatch, topics, watermark, counts, gaps, marks, notes);
  }

  private Map<String, TopicPosition> started(Advance advance) {
    Map<String, TopicPosition> started = new TreeMap<>(topics);
    advance
        .starts()
        .forEach((name, start) -> started.merge(name, start, TopicPosition::startingAt));
    return started;
  }
}
