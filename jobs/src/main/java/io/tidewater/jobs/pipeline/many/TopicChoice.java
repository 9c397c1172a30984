package io.tidewater.jobs.pipeline.many;

import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The topics that a pipeline reads: those of a list, or those that a pattern matches.
 *
 * @param listed empty if there is a pattern
 * @param sideTopics the pipeline's own, which no pattern matches
 */
record TopicChoice(List<String> listed, @Nullable Pattern pattern, List<String> sideTopics)
    implements Serializable {
  static final int MAX_PATTERN_LENGTH = 1_000;
  static final int MAX_STEPS = 1_000_000;

  /** Kafka's own topics and Debezium's heartbeats begin with two underscores. */
  private static final Pattern INTERNAL = Pattern.compile("__.*|_schemas|_confluent.*");

  int groupCount() {
    return pattern == null ? 0 : pattern.matcher("").groupCount();
  }

  /** The topic's name and then the text of each group, if the topic is read. */
  Optional<List<String>> groupsOf(String topic) {
    try {
      return match(topic);
    } catch (TooCostly e) {
      return Optional.empty();
    }
  }

  /** Whether the pattern was given up on before it could tell. */
  boolean isUndecided(String topic) {
    try {
      var unused = match(topic);
      return false;
    } catch (TooCostly e) {
      return true;
    }
  }

  private Optional<List<String>> match(String topic) {
    if (pattern == null) {
      return listed.contains(topic) ? Optional.of(List.of(topic)) : Optional.empty();
    }
    if (sideTopics.contains(topic) || INTERNAL.matcher(topic).matches()) {
      return Optional.empty();
    }
    Matcher matcher = pattern.matcher(new MeteredText(topic));
    return matcher.matches()
        ? Optional.of(
            IntStream.rangeClosed(0, matcher.groupCount())
                .mapToObj(group -> Objects.requireNonNullElse(matcher.group(group), ""))
                .toList())
        : Optional.empty();
  }

  private static final class TooCostly extends RuntimeException {
    private static final long serialVersionUID = 1L;

    TooCostly() {
      super(null, null, false, false);
    }
  }

  /** Counts steps and not time, so that every process decides alike. */
  private static final class MeteredText implements CharSequence {
    private final String text;
    private int steps;

    MeteredText(String text) {
      this.text = text;
    }

    @Override
    public char charAt(int index) {
      if (++steps > MAX_STEPS) {
        throw new TooCostly();
      }
      return text.charAt(index);
    }

    @Override
    public int length() {
      return text.length();
    }

    @Override
    public CharSequence subSequence(int start, int end) {
      return text.subSequence(start, end);
    }

    @Override
    public String toString() {
      return text;
    }
  }
}
