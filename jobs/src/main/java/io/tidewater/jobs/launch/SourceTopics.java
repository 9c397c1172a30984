package io.tidewater.jobs.launch;

import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.TopicException;
import io.tidewater.operators.kafka.Topics;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** What a run asks of its source topics before the job starts. */
public record SourceTopics(KafkaAccess kafka, List<String> names) {

  /** Those that do not exist. */
  public List<String> missing() {
    try (Topics topics = new Topics(kafka)) {
      return names.stream().filter(name -> topics.partitions(name) == 0).toList();
    }
  }

  /** Returns true once all exist, or false if the user stops the wait first. */
  boolean awaitAll(JobHost host) throws InterruptedException {
    try (Topics topics = new Topics(kafka)) {
      while (names.stream().anyMatch(name -> topics.partitions(name) == 0)) {
        if (!host.pause()) {
          return false;
        }
      }
    }
    return true;
  }

  /** The end of each partition, or the start of its oldest open transaction. */
  public Map<TopicPartition, Long> committedEnds() {
    return offsets("end", KafkaConsumer::endOffsets);
  }

  /** The offset of each partition's oldest record. */
  public Map<TopicPartition, Long> starts() {
    return offsets("start", KafkaConsumer::beginningOffsets);
  }

  private Map<TopicPartition, Long> offsets(
      String which,
      BiFunction<KafkaConsumer<byte[], byte[]>, List<TopicPartition>, Map<TopicPartition, Long>>
          question) {
    List<TopicPartition> partitions = new ArrayList<>();
    try (var consumer = new KafkaConsumer<byte[], byte[]>(kafka.consumerProperties())) {
      for (String name : names) {
        consumer
            .partitionsFor(name)
            .forEach(info -> partitions.add(new TopicPartition(name, info.partition())));
      }
      return question.apply(consumer, partitions);
    } catch (KafkaException e) {
      throw new TopicException(
          "Cannot get the %s offsets of %s from %s: %s"
              .formatted(which, names, kafka, e.getMessage()),
          e);
    }
  }
}
