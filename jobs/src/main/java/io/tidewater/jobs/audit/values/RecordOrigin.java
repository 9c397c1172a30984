package io.tidewater.jobs.audit.values;

import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TopicPosition;

/** A record's place in Kafka. */
public record RecordOrigin(Log log, long offset) {
  /** A partition in one epoch, within which offsets give an order. */
  public record Log(String topic, int partition, int epoch) {
    public byte[] toBytes() {
      return new SortKey().text(topic).number(partition).number(epoch).toBytes();
    }
  }

  public static RecordOrigin of(KafkaRecord record) {
    return new RecordOrigin(
        new Log(record.topic(), record.partition(), record.epoch()), record.offset());
  }

  byte[] toBytes() {
    return new SortKey().bytes(log.toBytes()).number(offset).toBytes();
  }

  /** Whether a job with this progress has read the record. */
  public boolean isReadBy(Progress job) {
    TopicPosition topic = job.topics().get(log.topic);
    return topic != null
        && (log.epoch == topic.epoch()
            ? offset < topic.offsets().getOrDefault(log.partition, 0L)
            : log.epoch < topic.epoch());
  }
}
