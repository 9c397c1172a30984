package io.tidewater.sinks.progress;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * How far a source has come since it last said so. Send it to the sink along with the rows that it
 * accounts for, with no checkpoint barrier between them.
 *
 * @param starts where reading of each topic began, with all its partitions; a reader sends this
 *     once, before its first range
 * @param ranges the offsets that were read, whether or not they gave a row
 * @param counts amounts to add to the table's counts
 * @param gaps the parts of the ranges that were gone before they could be read
 * @param marks series of values by partition, of which the table keeps the highest
 * @param notes texts of which the table keeps the latest, and drops an empty one; send each from
 *     one task only
 */
public record Advance(
    Map<String, TopicPosition> starts,
    List<OffsetRange> ranges,
    Map<String, Long> counts,
    List<OffsetRange> gaps,
    Map<String, Map<Integer, Long>> marks,
    Map<String, String> notes) {

  /** No advance at all. */
  public static final Advance NONE = new Advance(Map.of(), List.of(), Map.of(), List.of());

  /** An advance without marks or notes. */
  public Advance(
      Map<String, TopicPosition> starts,
      List<OffsetRange> ranges,
      Map<String, Long> counts,
      List<OffsetRange> gaps) {
    this(starts, ranges, counts, gaps, Map.of(), Map.of());
  }

  /** An advance of notes alone. */
  public static Advance ofNotes(Map<String, String> notes) {
    return new Advance(Map.of(), List.of(), Map.of(), List.of(), Map.of(), notes);
  }

  static void raise(Map<String, Map<Integer, Long>> marks, Map<String, Map<Integer, Long>> more) {
    more.forEach(
        (series, values) ->
            values.forEach(
                (partition, value) ->
                    marks
                        .computeIfAbsent(series, unused -> new TreeMap<>())
                        .merge(partition, value, Math::max)));
  }

  /** Adds advances up. Only for notes does their order matter. */
  public static final class Sum {
    private record Partition(String topic, int number) {}

    private final Map<String, TopicPosition> starts = new TreeMap<>();
    private final Map<Partition, OffsetRange> ranges = new LinkedHashMap<>();
    private final Map<String, Long> counts = new TreeMap<>();
    private final List<OffsetRange> gaps = new ArrayList<>();

    private final Map<String, Map<Integer, Long>> marks = new TreeMap<>();
    private final Map<String, String> notes = new TreeMap<>();

    /** Adds one more. */
    public void add(Advance advance) {
      advance.starts.forEach(
          (topic, start) -> starts.merge(topic, start, TopicPosition::startingAt));
      for (OffsetRange range : advance.ranges) {
        ranges.merge(new Partition(range.topic(), range.partition()), range, Sum::span);
      }
      advance.counts.forEach((name, count) -> counts.merge(name, count, Long::sum));
      gaps.addAll(advance.gaps);
      raise(marks, advance.marks);
      notes.putAll(advance.notes);
    }

    /** The sum so far. */
    public Advance total() {
      Map<String, Map<Integer, Long>> highest = new TreeMap<>();
      raise(highest, marks);
      return new Advance(
          new TreeMap<>(starts),
          List.copyOf(ranges.values()),
          new TreeMap<>(counts),
          List.copyOf(gaps),
          highest,
          new TreeMap<>(notes));
    }

    private static OffsetRange span(OffsetRange one, OffsetRange other) {
      return new OffsetRange(
          one.topic(),
          one.partition(),
          Math.min(one.from(), other.from()),
          Math.max(one.to(), other.to()));
    }
  }
}
