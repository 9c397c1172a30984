package io.tidewater.cli.topic;

import java.util.List;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * What one record of a file asks to have sent.
 *
 * @param topic where the file says that it came from
 */
@SuppressWarnings("ArrayRecordComponent") // The bytes only pass through.
public record InputRecord(
    byte @Nullable [] key,
    byte @Nullable [] value,
    @Nullable Integer partition,
    List<Header> headers,
    @Nullable String topic) {
  /** One without headers. */
  public InputRecord(byte @Nullable [] key, byte @Nullable [] value, @Nullable Integer partition) {
    this(key, value, partition, List.of(), null);
  }

  /** The bytes of its key and value together. */
  public int size() {
    return (key == null ? 0 : key.length) + (value == null ? 0 : value.length);
  }
}
