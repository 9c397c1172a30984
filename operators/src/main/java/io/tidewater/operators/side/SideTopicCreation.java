package io.tidewater.operators.side;

import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_DELETE;
import static org.apache.kafka.common.config.TopicConfig.MAX_MESSAGE_BYTES_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.RETENTION_BYTES_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.RETENTION_MS_CONFIG;

import io.tidewater.operators.kafka.TopicException;
import io.tidewater.operators.kafka.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.jspecify.annotations.Nullable;

/** Creates a side topic with the best settings that the brokers allow. */
final class SideTopicCreation {
  static final String UNLIMITED = "-1";

  /** A policy does not say what its limit is, so these are tried in turn. */
  private static final List<Integer> RETENTION_DAYS = List.of(3650, 365, 90, 30, 14, 7, 3, 1);

  private SideTopicCreation() {}

  /**
   * Takes the room that the largest record needs, in bytes.
   *
   * @throws TopicException if the brokers take none of the settings
   */
  static void create(Topics topics, String topic, int room) {
    TopicException first = null;
    for (Map<String, String> settings : candidates(room)) {
      try {
        topics.create(topic, Optional.empty(), settings);
        return;
      } catch (TopicException e) {
        if (!isAboutSettings(e.getCause())) {
          throw withRemedy(e, room);
        }
        first = first == null ? e : first;
      }
    }
    throw withRemedy(Objects.requireNonNull(first), room);
  }

  /** The best first. Retention goes before room, since a record without room is still listed. */
  private static List<Map<String, String>> candidates(int room) {
    List<Map<String, String>> retentions = new ArrayList<>();
    retentions.add(Map.of(RETENTION_MS_CONFIG, UNLIMITED));
    for (int days : RETENTION_DAYS) {
      retentions.add(Map.of(RETENTION_MS_CONFIG, Long.toString(Duration.ofDays(days).toMillis())));
    }
    retentions.add(Map.of());

    List<Map<String, String>> candidates = new ArrayList<>();
    for (Map<String, String> retention : retentions) {
      List<Map<String, String>> variants = List.of(retention);
      variants = withAndWithout(variants, MAX_MESSAGE_BYTES_CONFIG, Integer.toString(room));
      variants = withAndWithout(variants, RETENTION_BYTES_CONFIG, UNLIMITED);
      candidates.addAll(withAndWithout(variants, CLEANUP_POLICY_CONFIG, CLEANUP_POLICY_DELETE));
    }
    return candidates;
  }

  private static List<Map<String, String>> withAndWithout(
      List<Map<String, String>> variants, String name, String value) {
    List<Map<String, String>> result = new ArrayList<>();
    for (Map<String, String> without : variants) {
      Map<String, String> with = new HashMap<>(without);
      with.put(name, value);
      result.add(with);
      result.add(without);
    }
    return result;
  }

  private static boolean isAboutSettings(@Nullable Throwable refusal) {
    // Kafka makes its authorization errors a kind of invalid configuration.
    return refusal instanceof PolicyViolationException
        || refusal instanceof InvalidRequestException
        || (refusal != null && refusal.getClass() == InvalidConfigurationException.class);
  }

  private static TopicException withRemedy(TopicException refusal, int room) {
    return new TopicException(
        "%s%nHave it created with retention.ms=-1, or the longest that is allowed, and max.message.bytes=%s."
            .formatted(refusal.getMessage(), room),
        refusal);
  }
}
