package io.tidewater.cli.audit;

import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TopicPosition;

/** A record's place in Kafka. */
record Origin(Log log, long offset) {
  /** A partition in one epoch, within which offsets give an order. */
  record Log(String topic, int partition, int epoch) {
    byte[] toBytes() {
      return new Sortable().text(topic).number(partition).number(epoch).toBytes();
    }
  }

  static Origin of(KafkaRecord record) {
    return new Origin(new Log(record.topic(), record.partition(), record.epoch()), record.offset());
  }

  byte[] toBytes() {
    return new Sortable().bytes(log.toBytes()).number(offset).toBytes();
  }

  /** Whether a job with this progress has read the record. */
  boolean isReadBy(Progress job) {
    TopicPosition topic = job.topics().get(log.topic);
    return topic != null
        && (log.epoch == topic.epoch()
            ? offset < topic.offsets().getOrDefault(log.partition, 0L)
            : log.epoch < topic.epoch());
  }
}
