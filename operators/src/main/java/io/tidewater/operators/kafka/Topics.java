package io.tidewater.operators.kafka;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidPartitionsException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/** Looks at, creates and grows topics. Whatever Kafka refuses is a {@link TopicException}. */
public final class Topics implements AutoCloseable {
  private static final RetryPolicy<Boolean> UNTIL_SEEN =
      RetryPolicy.<Boolean>builder()
          .handleIf((isSeen, failure) -> failure == null && !isSeen)
          .withDelay(Duration.ofMillis(25))
          .withMaxAttempts(-1)
          .withMaxDuration(Duration.ofSeconds(60))
          .build();

  private final KafkaAccess kafka;
  private final Admin admin;

  /** Opens an admin client. */
  public Topics(KafkaAccess kafka) {
    this.kafka = kafka;
    this.admin = kafka.admin();
  }

  /** The number of partitions; zero if there is no such topic. */
  public int partitions(String topic) {
    try {
      var topics = await(admin.describeTopics(List.of(topic)).allTopicNames());
      return topics.values().iterator().next().partitions().size();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof UnknownTopicOrPartitionException) {
        return 0;
      }
      throw failure("Could not look up topic " + topic, e);
    }
  }

  /** The names of all topics that this user may see, without Kafka's own. */
  public Set<String> names() {
    try {
      return await(admin.listTopics().names());
    } catch (ExecutionException e) {
      throw failure("Could not list the topics", e);
    }
  }

  /** The id of a topic that exists. */
  public String id(String topic) {
    try {
      return String.valueOf(
          await(admin.describeTopics(List.of(topic)).allTopicNames())
              .values()
              .iterator()
              .next()
              .topicId());
    } catch (ExecutionException e) {
      throw failure("Could not look up topic " + topic, e);
    }
  }

  /** Whether the brokers say that this client may not write to a topic that exists. */
  public boolean deniesWriting(String topic) {
    var options = new DescribeTopicsOptions().includeAuthorizedOperations(true);
    try {
      Set<AclOperation> allowed =
          await(admin.describeTopics(List.of(topic), options).allTopicNames())
              .values()
              .iterator()
              .next()
              .authorizedOperations();
      // A list that lacks what was just done is from a broker that keeps none.
      return allowed != null
          && allowed.contains(AclOperation.DESCRIBE)
          && !allowed.contains(AclOperation.WRITE);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof UnsupportedVersionException) {
        return false;
      }
      throw failure("Could not look up topic " + topic, e);
    }
  }

  /** The topics that a consumer group has offsets for; none if the brokers do not tell. */
  public Set<String> readBy(String group) {
    try {
      return await(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
          .keySet()
          .stream()
          .map(TopicPartition::topic)
          .collect(Collectors.toSet());
    } catch (ExecutionException e) {
      if (e.getCause() instanceof AuthorizationException
          || e.getCause() instanceof UnsupportedVersionException
          || e.getCause() instanceof GroupIdNotFoundException) {
        return Set.of();
      }
      throw failure("Could not look up group " + group, e);
    }
  }

  /** The topic's settings; empty if there is no such topic or the brokers do not tell. */
  public Map<String, String> settings(String topic) {
    var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    Map<String, String> settings = new HashMap<>();
    try {
      await(admin.describeConfigs(List.of(resource)).all()).values().stream()
          .flatMap(config -> config.entries().stream())
          .filter(entry -> entry.value() != null)
          .forEach(entry -> settings.put(entry.name(), entry.value()));
    } catch (ExecutionException e) {
      if (!(e.getCause() instanceof UnknownTopicOrPartitionException
          || e.getCause() instanceof AuthorizationException
          || e.getCause() instanceof UnsupportedVersionException)) {
        throw failure("Could not read the settings of topic " + topic, e);
      }
    }
    return settings;
  }

  /** The size of the largest record batch that the topic takes, if its settings can be read. */
  public OptionalInt maxMessageBytes(String topic) {
    String bytes = settings(topic).get(TopicConfig.MAX_MESSAGE_BYTES_CONFIG);
    return bytes == null ? OptionalInt.empty() : OptionalInt.of(Integer.parseInt(bytes));
  }

  /**
   * Creates a topic, unless somebody else just did, and waits until it can be seen.
   *
   * @param partitions empty for the cluster's default
   */
  public void create(String topic, Optional<Integer> partitions, Map<String, String> settings) {
    var request = new NewTopic(topic, partitions, Optional.empty()).configs(settings);
    try {
      await(admin.createTopics(List.of(request)).all());
    } catch (ExecutionException e) {
      if (!(e.getCause() instanceof TopicExistsException)) {
        throw failure("Topic " + topic + " is missing and could not be created", e);
      }
    }
    awaitPartitions(topic, 1);
  }

  /** Gives a topic at least this many partitions, and waits until they can be seen. */
  public void grow(String topic, int partitions) {
    if (partitions(topic) >= partitions) {
      return;
    }
    try {
      await(admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions))).all());
    } catch (ExecutionException e) {
      boolean grownMeanwhile = e.getCause() instanceof InvalidPartitionsException;
      if (!grownMeanwhile) {
        throw failure("Could not grow topic " + topic + " to " + partitions + " partitions", e);
      }
    }
    awaitPartitions(topic, partitions);
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }

  // Brokers learn of a change a moment after the controller has confirmed it.
  private void awaitPartitions(String topic, int partitions) {
    try {
      if (!Failsafe.with(UNTIL_SEEN).get(() -> partitions(topic) >= partitions)) {
        throw new TopicException(
            "Topic %s did not get %s partitions in time (%s)".formatted(topic, partitions, kafka),
            null);
      }
    } catch (FailsafeException interrupted) {
      throw new InterruptException((InterruptedException) interrupted.getCause());
    }
  }

  private static <T> T await(KafkaFuture<T> future) throws ExecutionException {
    try {
      return future.get();
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }

  private TopicException failure(String what, ExecutionException failure) {
    Throwable cause = failure.getCause() == null ? failure : failure.getCause();
    return new TopicException(what + " (" + kafka + "): " + cause.getMessage(), cause);
  }
}
