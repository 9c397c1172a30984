package io.tidewater.sinks.progress;

/** The offsets of one partition from {@code from} up to, and not including, {@code to}. */
public record OffsetRange(String topic, int partition, long from, long to) {

  public OffsetRange {
    if (topic.indexOf(',') >= 0) {
      throw new IllegalArgumentException("A topic's name may not hold a comma: " + topic);
    }
    if (from < 0 || to < from) {
      throw new IllegalArgumentException(
          "Offsets %d to %d of %s-%d are not a range".formatted(from, to, topic, partition));
    }
  }
}
