package io.tidewater.operators.side.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.operators.kafka.TopicException;
import java.util.Locale;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/**
 * The header of each record that a {@link TopicRewrite} appends to a partition. One such move
 * consists of a beginning, a copy of each earlier record, and an end. It is identified by its cut,
 * which is the offset of its beginning.
 *
 * @param offset of a beginning, the first offset that was moved; of a copy, the one that it stands
 *     for; of an end, the cut
 */
record MoveMark(Kind kind, long cut, long offset) {
  static final String HEADER = "tidewater.move";

  enum Kind {
    BEGIN,
    COPY,
    END
  }

  /** Its cut is not known until Kafka has it. */
  static Header beginning(long from) {
    return header("begin:" + from);
  }

  static Header copy(long cut, long offset) {
    return header("copy:" + offset + ":" + cut);
  }

  static Header end(long cut) {
    return header("end:" + cut);
  }

  /** Null for a record that is at its own offset. */
  static @Nullable MoveMark of(ConsumerRecord<byte[], byte[]> record) {
    Header header = record.headers().lastHeader(HEADER);
    if (header == null || header.value() == null) {
      return null;
    }
    String[] parts = new String(header.value(), UTF_8).split(":", -1);
    try {
      Kind kind = Kind.valueOf(parts[0].toUpperCase(Locale.ROOT));
      long cut = kind == Kind.BEGIN ? record.offset() : Long.parseLong(parts[parts.length - 1]);
      return new MoveMark(kind, cut, Long.parseLong(parts[1]));
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      throw new TopicException(
          "The record at offset %s of topic %s, partition %s, has a header %s that this release cannot read"
              .formatted(record.offset(), record.topic(), record.partition(), HEADER),
          null);
    }
  }

  boolean is(Kind wanted, long ofCut) {
    return kind == wanted && cut == ofCut;
  }

  private static Header header(String text) {
    return new RecordHeader(HEADER, text.getBytes(UTF_8));
  }
}
