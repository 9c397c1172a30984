package io.tidewater.sinks.internal.state;

import static java.util.stream.Collectors.joining;

import io.tidewater.sinks.progress.OffsetRange;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.Progress.LastBatch;
import io.tidewater.sinks.progress.TopicPosition;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** One job's progress as flat text entries, which SQL can read from a snapshot summary. */
final class ProgressFormat {
  private static final String RUN = "batch.run";
  private static final String NUMBER = "batch.number";
  private static final String WRITERS = "batch.writers";
  private static final String CUT_AT = "batch.cut-at";
  private static final String WATERMARK = "watermark";
  private static final String GAPS = "gaps";
  private static final String COUNT = "count.";
  private static final String MARK = "mark.";
  private static final String NOTE = "note.";
  private static final String OFFSETS = "offsets.";
  private static final String EPOCH = "epoch.";
  private static final String TOPIC_ID = "topic-id.";

  /** A gap ends in its numbers, so that the topic's name may hold any character but a comma. */
  private static final Pattern GAP = Pattern.compile("(.*):(\\d+):(\\d+)-(\\d+)", Pattern.DOTALL);

  private ProgressFormat() {}

  static Map<String, String> write(Progress progress) {
    Map<String, String> entries = new TreeMap<>();
    entries.put(RUN, progress.batch().run());
    entries.put(NUMBER, Long.toString(progress.batch().number()));
    entries.put(WRITERS, pairs(progress.batch().writers()));
    if (progress.batch().cutAt() != 0) {
      entries.put(CUT_AT, Long.toString(progress.batch().cutAt()));
    }
    if (progress.watermark() != null) {
      entries.put(WATERMARK, progress.watermark().toString());
    }
    progress.counts().forEach((name, count) -> entries.put(COUNT + name, count.toString()));
    progress
        .topics()
        .forEach(
            (name, topic) -> {
              entries.put(OFFSETS + name, pairs(topic.offsets()));
              entries.put(EPOCH + name, Integer.toString(topic.epoch()));
              entries.put(TOPIC_ID + name, topic.id());
            });
    entries.put(GAPS, text(progress.gaps()));
    progress.marks().forEach((series, values) -> entries.put(MARK + series, pairs(values)));
    progress.notes().forEach((name, text) -> entries.put(NOTE + name, text));
    // Some catalogs drop empty values, so an empty one is written as an absent one.
    entries.values().removeIf(String::isEmpty);
    return entries;
  }

  static Progress read(Map<String, String> entries) {
    Map<String, Long> counts = new TreeMap<>();
    below(COUNT, entries).forEach((name, count) -> counts.put(name, Long.parseLong(count)));
    Map<String, TopicPosition> topics = new TreeMap<>();
    below(EPOCH, entries)
        .forEach(
            (name, epoch) -> {
              Map<Integer, Long> offsets = byPartition(entries.getOrDefault(OFFSETS + name, ""));
              String id = entries.getOrDefault(TOPIC_ID + name, "");
              topics.put(name, new TopicPosition(id, Integer.parseInt(epoch), offsets));
            });
    Map<String, Map<Integer, Long>> marks = new TreeMap<>();
    below(MARK, entries).forEach((series, text) -> marks.put(series, byPartition(text)));
    String watermark = entries.get(WATERMARK);
    return new Progress(
        new LastBatch(
            entries.getOrDefault(RUN, ""),
            Long.parseLong(entries.getOrDefault(NUMBER, "")),
            pairs(entries.getOrDefault(WRITERS, "")),
            Long.parseLong(entries.getOrDefault(CUT_AT, "0"))),
        topics,
        watermark == null ? null : Instant.parse(watermark),
        counts,
        ranges(entries.getOrDefault(GAPS, "")),
        marks,
        below(NOTE, entries));
  }

  /** The entries whose keys begin with the prefix, without it. */
  static Map<String, String> below(String prefix, Map<String, String> entries) {
    Map<String, String> found = new TreeMap<>();
    entries.forEach(
        (key, value) -> {
          if (key.startsWith(prefix)) {
            found.put(key.substring(prefix.length()), value);
          }
        });
    return found;
  }

  private static String pairs(Map<?, Long> values) {
    return values.entrySet().stream()
        .map(entry -> entry.getKey() + ":" + entry.getValue())
        .collect(joining(","));
  }

  private static Map<String, Long> pairs(String text) {
    Map<String, Long> values = new TreeMap<>();
    for (String pair : items(text)) {
      int colon = pair.lastIndexOf(':');
      values.put(pair.substring(0, colon), Long.parseLong(pair.substring(colon + 1)));
    }
    return values;
  }

  private static Map<Integer, Long> byPartition(String text) {
    Map<Integer, Long> values = new TreeMap<>();
    pairs(text).forEach((partition, value) -> values.put(Integer.parseInt(partition), value));
    return values;
  }

  static String text(List<OffsetRange> ranges) {
    return ranges.stream()
        .map(
            range ->
                range.topic() + ":" + range.partition() + ":" + range.from() + "-" + range.to())
        .collect(joining(","));
  }

  static List<OffsetRange> ranges(String text) {
    List<OffsetRange> ranges = new ArrayList<>();
    for (String item : items(text)) {
      var gap = GAP.matcher(item);
      if (!gap.matches()) {
        throw new IllegalArgumentException("Not a gap: " + item);
      }
      ranges.add(
          new OffsetRange(
              gap.group(1),
              Integer.parseInt(gap.group(2)),
              Long.parseLong(gap.group(3)),
              Long.parseLong(gap.group(4))));
    }
    return ranges;
  }

  private static List<String> items(String text) {
    return text.isEmpty() ? List.of() : List.of(text.split(",", -1));
  }
}
