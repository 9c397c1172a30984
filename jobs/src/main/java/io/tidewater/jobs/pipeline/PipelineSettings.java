package io.tidewater.jobs.pipeline;

import io.tidewater.operators.kafka.KafkaAccess;
import java.time.Duration;
import java.util.Map;

/** What belongs to a pipeline as a whole, whether it writes one table or many. */
public sealed interface PipelineSettings permits Pipeline, SharedSettings, ViewPipeline {
  String name();

  /** False for a view, which has no brokers and no side topics. */
  default boolean readsKafka() {
    return true;
  }

  /** Empty for the embedded broker. */
  String brokers();

  Connections connections();

  /** Flink options. */
  Map<String, String> flink();

  Duration checkpointInterval();

  Pipeline.Maintenance maintenance();

  String deadLetterTopic();

  /** Its name, even if nothing is written to it. */
  String repairTopic();

  /** Whether any of its tables is computed from another. */
  boolean hasDerivedTable();

  /** Iceberg catalog properties; empty for the local catalog. */
  default Map<String, String> catalog() {
    return connections().catalog();
  }

  /** The key of tokens and of erased subjects' hashes; empty if there is none. */
  default String secret() {
    return connections().secret();
  }

  /** How to reach the brokers. If there are none, only making a client fails. */
  default KafkaAccess kafka() {
    return brokers().isBlank()
        ? KafkaAccess.withoutBrokers()
        : new KafkaAccess(brokers(), connections()::kafka);
  }
}
