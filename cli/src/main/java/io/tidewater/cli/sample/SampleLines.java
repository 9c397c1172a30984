package io.tidewater.cli.sample;

import com.fasterxml.jackson.core.JsonGenerator;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.topic.InputRecord;
import io.tidewater.cli.topic.RecordInput;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.TopicPartition;

/** Gives a sample's records their places in Kafka, and writes a JSON line for each result. */
final class SampleLines {
  /** Writes the fields that give a result, or one row of it. */
  interface Fields {
    void write(Decoded part) throws IOException;
  }

  private final JsonGenerator json;
  private final Map<TopicPartition, Long> offsets = new HashMap<>();
  private final long now = System.currentTimeMillis();
  private long records;
  private long line;

  SampleLines(JsonGenerator json) {
    this.json = json;
  }

  /** Goes on to the record that begins on this line. */
  KafkaRecord next(InputRecord message, String topic, long newLine) {
    records++;
    line = newLine;
    int partition = Objects.requireNonNullElse(message.partition(), 0);
    long offset = offsets.merge(new TopicPartition(topic, partition), 1L, Long::sum) - 1;
    return new KafkaRecord(
        topic, partition, offset, 0, now, message.key(), message.value(), null, message.headers());
  }

  /** Writes one result of the current record, with a line for each of its rows. */
  void write(Decoded decoded, Fields fields) throws IOException {
    if (decoded instanceof Decoded.Wait wait) {
      throw CommandException.failed("Cannot decode line " + line + ": " + wait.reason());
    }
    for (Decoded part : decoded instanceof Decoded.Rows ? decoded.rows() : List.of(decoded)) {
      json.writeStartObject();
      json.writeNumberField("record", records);
      json.writeNumberField("line", line);
      fields.write(part);
      json.writeEndObject();
      json.writeRaw('\n');
    }
  }

  void requireAny(RecordInput sample) {
    if (records == 0) {
      throw CommandException.failed("Found no record in " + sample.name() + ".");
    }
  }
}
