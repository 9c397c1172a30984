package io.tidewater.operators.side;

import io.tidewater.operators.kafka.KafkaAccess;
import java.util.Properties;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;

/**
 * Writes records to a side topic in {@link SideFormat}, at least once: a checkpoint completes only
 * when Kafka has every record before it. There are no transactions, because one that timed out
 * would lose its records.
 *
 * <p>A record that is too large for the topic is written without its value, and if need be without
 * its key. Call {@link SideTopic#ensure} before the job starts.
 */
public final class SideTopicSink implements Sink<SideRecord> {
  private static final long serialVersionUID = 1L;

  private final KafkaAccess kafka;
  private final String topic;

  /** A sink for a topic that exists. */
  public SideTopicSink(KafkaAccess kafka, String topic) {
    this.kafka = kafka;
    this.topic = topic;
  }

  @Override
  public SinkWriter<SideRecord> createWriter(WriterInitContext context) {
    Properties properties = kafka.producerProperties();
    // The source may have taken a record only because it was compressed.
    properties.putIfAbsent(ProducerConfig.COMPRESSION_TYPE_CONFIG, "zstd");
    return new SideTopicWriter(new KafkaProducer<>(properties), topic);
  }
}
