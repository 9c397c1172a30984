package io.tidewater.operators.side;

import io.tidewater.operators.kafka.KafkaAccess;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.flink.annotation.Internal;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;

/** Kafka producers, one for each codec, which the side-topic writers of one thread can share. */
@Internal
public final class SideProducers implements AutoCloseable {
  private final KafkaAccess kafka;
  private final Map<String, Producer<byte[], byte[]>> byCodec = new HashMap<>();

  /** It connects when it is first used. */
  public SideProducers(KafkaAccess kafka) {
    this.kafka = kafka;
  }

  /** A writer that leaves these producers open when it is closed. */
  public SideTopicWriter newWriter(SideTopic topic) {
    return new SideTopicWriter(topic, this, () -> {});
  }

  Producer<byte[], byte[]> of(String codec) {
    return byCodec.computeIfAbsent(codec, this::newProducer);
  }

  void flush() {
    byCodec.values().forEach(Producer::flush);
  }

  @Override
  public void close() {
    // What was not flushed belongs to no checkpoint, and is read from the source again.
    byCodec.values().forEach(producer -> producer.close(Duration.ZERO));
  }

  private Producer<byte[], byte[]> newProducer(String codec) {
    Properties properties = kafka.producerProperties();
    properties.put(ProducerConfig.COMPRESSION_TYPE_CONFIG, codec);
    // A record may be in a side topic twice in any case.
    properties.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, "false");
    return new KafkaProducer<>(properties);
  }
}
