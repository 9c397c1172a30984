package io.tidewater.jobs.pipeline.yaml;

import io.tidewater.jobs.pipeline.Pipeline.Start;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Spelling;
import io.tidewater.jobs.pipeline.yaml.values.Times;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Reads {@code source.start}. */
final class StartReader {
  private static final Start EARLIEST = new Start(Start.Kind.EARLIEST, null);
  private static final String OFFSETS = "offsets";
  private static final String OFFSETS_FORM = "write {offsets: {orders: {0: 120, 1: 98}}}";
  private static final Pattern OFFSET = Pattern.compile("[0-9]{1,18}");

  private StartReader() {}

  static Start read(Options options, List<String> topics) {
    return options
        .get(Option.START)
        .flatMap(
            value ->
                value.content() instanceof Value.Entries map
                    ? atOffsets(value, map.entries(), topics)
                    : atWordOrInstant(value))
        .orElse(EARLIEST);
  }

  private static Optional<Start> atWordOrInstant(Value value) {
    String form = "use earliest, latest or an instant with its zone, such as 2026-03-02T09:00:00Z";
    String text = value.text(form).orElse("earliest");
    if (text.equalsIgnoreCase("earliest")) {
      return Optional.of(EARLIEST);
    }
    if (text.equalsIgnoreCase("latest")) {
      return Optional.of(new Start(Start.Kind.LATEST, null));
    }
    String suggestion =
        Spelling.closest(text, List.of("earliest", "latest"))
            .map(Spelling::didYouMean)
            .orElse(form);
    return Times.instant(value, "is not a place to start", suggestion)
        .map(instant -> new Start(Start.Kind.AT, instant));
  }

  private static Optional<Start> atOffsets(
      Value start, Map<String, Value> entries, List<String> topics) {
    if (entries.isEmpty()) {
      start.reject("is empty", OFFSETS_FORM);
    }
    entries.forEach(
        (key, value) -> {
          if (!key.equals(OFFSETS)) {
            value.reject("is an unknown option", OFFSETS_FORM);
          }
        });
    return Optional.ofNullable(entries.get(OFFSETS))
        .flatMap(value -> value.entries(OFFSETS_FORM).map(named -> ofTopics(value, named, topics)))
        .map(offsets -> new Start(Start.Kind.OFFSETS, null, offsets));
  }

  // What is left out would be read from its start, and be in an adopted table twice.
  private static Map<String, Map<Integer, Long>> ofTopics(
      Value all, Map<String, Value> named, List<String> topics) {
    for (String topic : topics) {
      if (!named.containsKey(topic)) {
        all.reject(
            "lacks topic " + topic,
            "give the offsets of every source topic, or remove source.start if the job has already run");
      }
    }
    Map<String, Map<Integer, Long>> offsets = new TreeMap<>();
    named.forEach(
        (topic, value) -> {
          if (topics.contains(topic)) {
            value.entries(OFFSETS_FORM).ifPresent(each -> offsets.put(topic, ofTopic(value, each)));
          } else {
            value.reject("is not a source topic", "remove it, or add it to source.topics");
          }
        });
    return offsets;
  }

  private static Map<Integer, Long> ofTopic(Value topic, Map<String, Value> partitions) {
    String form = "use a whole number, 0 or more";
    Map<Integer, Long> offsets = new TreeMap<>();
    for (int partition = 0; partition < Math.max(1, partitions.size()); partition++) {
      Value value = partitions.get(Integer.toString(partition));
      if (value == null) {
        topic.reject("lacks partition " + partition, "give every partition, from 0 up");
        break;
      }
      String text = value.text(form).orElse("0");
      if (OFFSET.matcher(text).matches()) {
        offsets.put(partition, Long.parseLong(text));
      } else {
        value.rejectText("is not an offset", form);
      }
    }
    return offsets;
  }
}
