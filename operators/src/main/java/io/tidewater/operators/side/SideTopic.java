package io.tidewater.operators.side;

import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_COMPACT;
import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.MAX_MESSAGE_BYTES_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.RETENTION_BYTES_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.RETENTION_MS_CONFIG;

import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.TopicException;
import io.tidewater.operators.kafka.Topics;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * A dead-letter or repair topic that exists. {@link #ensure} creates one with settings that lose
 * nothing.
 *
 * @param id Kafka's id for it
 * @param tables the ids of the tables that its writers' records are meant for, by which a {@link
 *     SideOwner} knows them
 * @param screen what its writers pass each record through
 */
public record SideTopic(
    KafkaAccess kafka, String name, String id, List<String> tables, SideScreen screen)
    implements Serializable {
  private static final String COMPACTED =
      "Topic %s is compacted, so it keeps one record per key and refuses those without. Set cleanup.policy=delete.";
  private static final int KAFKA_DEFAULT_MESSAGE_BYTES = 1_048_588;

  /** One whose records do not say whose they are. */
  public SideTopic(KafkaAccess kafka, String name, String id) {
    this(kafka, name, id, List.of(), SideScreen.NONE);
  }

  /** The same topic, for records that are meant for the tables with these ids. */
  public SideTopic forTables(List<String> tableIds) {
    return new SideTopic(kafka, name, id, List.copyOf(tableIds), screen);
  }

  /** The same topic, whose writers pass each record through this. */
  public SideTopic screenedBy(SideScreen newScreen) {
    return new SideTopic(kafka, name, id, tables, newScreen);
  }

  /** A writer, which the caller must close. */
  public SideTopicWriter newWriter() {
    SideProducers own = new SideProducers(kafka);
    return new SideTopicWriter(this, own, own::close);
  }

  /**
   * Creates the topic if it is missing, with unlimited retention and room for the largest record of
   * the sources, or as near to that as the brokers allow. One that exists is left as it is.
   *
   * @throws TopicException if it cannot be created, may not be written, or is compacted
   */
  public static SideTopic ensure(KafkaAccess kafka, String topic, Collection<String> sourceTopics) {
    try (var topics = new Topics(kafka)) {
      if (topics.partitions(topic) == 0) {
        SideTopicCreation.create(topics, topic, roomNeeded(topics, sourceTopics));
      }
      requireUsable(topics, topic);
      return new SideTopic(kafka, topic, topics.id(topic));
    }
  }

  /** The ways in which an existing topic could lose records, a sentence each. */
  public static List<String> warnings(
      KafkaAccess kafka, String topic, Collection<String> sourceTopics) {
    try (var topics = new Topics(kafka)) {
      Map<String, String> settings = topics.settings(topic);
      List<String> warnings = new ArrayList<>();
      for (String limit : List.of(RETENTION_MS_CONFIG, RETENTION_BYTES_CONFIG)) {
        String value = settings.getOrDefault(limit, SideTopicCreation.UNLIMITED);
        if (Long.parseLong(value) >= 0) {
          warnings.add(
              "Topic %s has %s=%s, so its records can expire unread. Set it to -1, or run repair and replay in time."
                  .formatted(topic, limit, value));
        }
      }
      if (isCompacted(settings)) {
        warnings.add(COMPACTED.formatted(topic));
      }
      String room = settings.get(MAX_MESSAGE_BYTES_CONFIG);
      int needed = roomNeeded(topics, sourceTopics);
      if (room != null && Integer.parseInt(room) < needed) {
        warnings.add(
            ("Topic %s has max.message.bytes=%s, so the largest records would be stored without"
                    + " their value. Set it to %s or more.")
                .formatted(topic, room, needed));
      }
      return warnings;
    }
  }

  private static void requireUsable(Topics topics, String topic) {
    if (topics.deniesWriting(topic)) {
      throw new TopicException(
          "The brokers do not let this user write to topic %s, so a dead letter or late event would stop the job. Grant Write on it, or name another topic."
              .formatted(topic),
          null);
    }
    if (isCompacted(topics.settings(topic))) {
      throw new TopicException(COMPACTED.formatted(topic), null);
    }
  }

  private static boolean isCompacted(Map<String, String> settings) {
    return settings.getOrDefault(CLEANUP_POLICY_CONFIG, "").contains(CLEANUP_POLICY_COMPACT);
  }

  private static int roomNeeded(Topics topics, Collection<String> sourceTopics) {
    long largest =
        sourceTopics.stream()
            .mapToInt(source -> topics.maxMessageBytes(source).orElse(KAFKA_DEFAULT_MESSAGE_BYTES))
            .max()
            .orElse(KAFKA_DEFAULT_MESSAGE_BYTES);
    return (int) Math.min(Integer.MAX_VALUE, largest + SideFormat.HEADER_BYTES);
  }
}
