package io.tidewater.cli.init.text;

import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The topics of a file with many tables, and the names that they give.
 *
 * @param prefix the segments between dots that all of them begin with
 */
public record DraftTopics(List<String> all, List<String> prefix) {
  private static final int MAX_PATTERN_LENGTH = 1_000;

  public static DraftTopics of(List<String> topics) {
    List<String> prefix = segments(topics.get(0));
    for (String topic : topics) {
      List<String> own = segments(topic);
      int shared = 0;
      while (shared < Math.min(prefix.size(), own.size() - 1)
          && prefix.get(shared).equals(own.get(shared))) {
        shared++;
      }
      prefix = prefix.subList(0, shared);
    }
    return new DraftTopics(topics, prefix);
  }

  /** What follows the prefix, which {@code {1}} stands for. */
  public String captureOf(String topic) {
    return topic.substring(start().length());
  }

  /** For these topics and their like, if they have a prefix to tell their like by. */
  public Optional<String> openPattern() {
    if (all.size() == 1
        || prefix.isEmpty()
        || (prefix.size() == 1 && all.contains(start() + "transaction"))) {
      return Optional.empty();
    }
    // Debezium's transaction markers are directly below the connector's prefix.
    return Optional.of(escaped(start()) + (prefix.size() == 1 ? "(?!transaction$)" : "") + "(.+)");
  }

  /** For just these topics, if there are several and it is not too long. */
  public Optional<String> closedPattern() {
    String pattern =
        all.stream()
            .map(this::captureOf)
            .map(DraftTopics::escaped)
            .collect(Collectors.joining("|", escaped(start()) + "(", ")"));
    return all.size() > 1 && pattern.length() <= MAX_PATTERN_LENGTH
        ? Optional.of(pattern)
        : Optional.empty();
  }

  private String start() {
    return prefix.stream().map(segment -> segment + ".").collect(Collectors.joining());
  }

  private static List<String> segments(String topic) {
    return List.of(topic.split("\\.", -1));
  }

  /** No other character of a topic's name means anything in a pattern. */
  private static String escaped(String text) {
    return text.replace(".", "\\.");
  }
}
