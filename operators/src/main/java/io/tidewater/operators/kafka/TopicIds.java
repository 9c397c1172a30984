package io.tidewater.operators.kafka;

import org.apache.kafka.common.Uuid;

/** Compares topics' ids. Older brokers give topics none, and an upgrade then gives each its own. */
public final class TopicIds {
  /** What Kafka says for a topic that has no id. */
  public static final String NONE = Uuid.ZERO_UUID.toString();

  private TopicIds() {}

  /** Whether a topic that had the first id and has the second is, by all they tell, the same. */
  public static boolean continues(String before, String now) {
    return before.equals(now) || before.equals(NONE);
  }
}
